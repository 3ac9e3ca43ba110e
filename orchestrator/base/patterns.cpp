#include "base/patterns.h"

#include <fnmatch.h>
#include <ranges>
#include <span>

namespace loops::inline base {
namespace {

enum class Brackets : std::uint8_t { sets, also_literal };

/// For each count of the pattern's parts, whether that many match the whole path. It fills a table, because
/// backtracking over many `**` would take for ever.
std::vector<bool> matched_parts(const Strings& pattern, std::span<const std::string> path,
                                Brackets brackets) {
    std::vector<bool> reached(pattern.size() + 1);
    const auto skip_stars = [&] {
        for (std::size_t i = 0; i + 1 < pattern.size(); ++i) {
            reached[i + 1] = reached[i + 1] || (reached[i] && pattern[i] == "**");
        }
    };
    reached[0] = true;
    skip_stars();
    for (const std::string& name : path) {
        std::vector<bool> next(reached.size());
        for (std::size_t i = 0; i < pattern.size(); ++i) {
            if (reached[i] && (fnmatch(pattern[i].c_str(), name.c_str(), 0) == 0 ||
                               (brackets == Brackets::also_literal && pattern[i] == name))) {
                next[i + 1] = true;
                next[i] = next[i] || pattern[i] == "**";
            }
        }
        reached = std::move(next);
        skip_stars();
    }
    return reached;
}

Strings path_parts(std::string_view path) {
    Strings parts = split(path, '/');
    std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
    return parts;
}

/// Whether the pattern names the path, or a folder above it.
bool matches_or_holds(Strings pattern, const Strings& path, Brackets brackets) {
    pattern.emplace_back("**");
    const auto reached = matched_parts(pattern, path, brackets);
    return reached.size() > 2 && (reached.back() || reached[reached.size() - 2]);
}

} // namespace

IgnoreRules IgnoreRules::with(const std::string& folder, std::string_view text) const {
    IgnoreRules all = *this;
    text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (const std::string& whole : split(text, '\n')) {
        std::string_view line = whole;
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        while (line.ends_with(' ') && !line.ends_with("\\ ")) {
            line.remove_suffix(1);
        }
        Rule rule{.depth = path_parts(folder).size(),
                  .negated = line.starts_with('!'),
                  .folders_only = line.ends_with('/')};
        line.remove_prefix(rule.negated ? 1 : 0);
        line.remove_suffix(rule.folders_only ? 1 : 0);
        if (line.empty() || whole.starts_with('#') || line.starts_with("./")) {
            continue;
        }
        rule.parts = path_parts(line);
        if (!contains(line, "/")) {
            rule.parts.insert(rule.parts.begin(), "**");
        }
        all.rules_.push_back(std::move(rule));
    }
    return all;
}

bool IgnoreRules::ignores(const std::string& path, bool is_folder) const {
    const Strings parts = path_parts(path);
    for (const Rule& rule : std::views::reverse(rules_)) {
        if ((is_folder || !rule.folders_only) && !rule.parts.empty() &&
            fnmatch(rule.parts.back().c_str(), parts.back().c_str(), 0) == 0 &&
            matched_parts(rule.parts, std::span(parts).subspan(rule.depth), Brackets::sets).back()) {
            return !rule.negated;
        }
    }
    return false;
}

bool names_path(const std::string& pattern, const std::string& path) {
    return matched_parts(path_parts(pattern), path_parts(path), Brackets::also_literal).back();
}

bool covers(const std::string& pattern, const std::string& path) {
    return matches_or_holds(path_parts(pattern), path_parts(path), Brackets::also_literal);
}

bool path_matches(std::string_view pattern, std::string_view path) {
    Strings parts = path_parts(pattern);
    if (split(pattern, '/').size() == 1) {
        parts.insert(parts.begin(), "**");
    }
    return matches_or_holds(std::move(parts), split(path, '/'), Brackets::sets);
}

bool may_cover_inside(const std::string& pattern, const std::string& folder) {
    return has(matched_parts(path_parts(pattern + "/**"), path_parts(folder), Brackets::also_literal), true);
}

} // namespace loops::inline base
