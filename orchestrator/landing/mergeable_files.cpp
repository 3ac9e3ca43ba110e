#include "landing/mergeable_files.h"

#include "base/enums.h"
#include "checks/paths.h"
#include "git/hunks.h"

#include <map>
#include <set>
#include <span>
#include <utility>

namespace loops::landing {
namespace {

using Lines = std::span<const std::string>;

/// One side's change to the ancestor.
struct Replacement {
    git::LineRange range;
    Lines lines;
};

/// A text in which the last line ends like any other, so that adding after it does not change it.
struct ChangelogText {
    explicit ChangelogText(std::string_view content) : text(content) {
        if (!text.empty() && !text.ends_with('\n')) {
            text += contains(text, "\r\n") ? "\r\n" : "\n";
        }
        for (std::size_t start = 0; start < text.size(); start += lines.back().size()) {
            lines.push_back(text.substr(start, text.find('\n', start) + 1 - start));
        }
    }

    void add_changes(const ChangelogText& ancestor, std::vector<Replacement>& changes) const {
        for (const auto& [before, after] : git::hunks(ancestor.text, text)) {
            changes.push_back({before, Lines(lines).subspan(after.begin, after.size())});
        }
    }

    std::string text;
    Strings lines;
};

bool is_blank_line(const std::string& line) { return trim(line).empty(); }

bool is_underline(Lines lines, std::size_t i) {
    return i < lines.size() && trim(lines[i]).size() > 2 &&
           trim(lines[i]).find_first_not_of("=-~^") == std::string::npos;
}

/// The marks that give the level of the heading at that line, or "" if it is none.
std::string heading_marks(Lines lines, std::size_t i) {
    return is_underline(lines, i + 1) ? lines[i + 1].substr(0, 1)
                                      : lines[i].substr(0, lines[i].find_first_not_of('#'));
}

/// How many of the first lines are blank lines and headings that both sides have added alike.
std::size_t shared_heading(Lines ours, Lines theirs) {
    const Lines common(ours.begin(), std::ranges::mismatch(ours, theirs).in1);
    std::size_t count = 0;
    while (count < common.size() && (is_blank_line(common[count]) || is_underline(common, count) ||
                                     !heading_marks(common, count).empty())) {
        ++count;
    }
    return count;
}

/// Takes the lines before the first heading out of `lines`.
Lines take_entries(Lines& lines) {
    std::size_t count = 0;
    while (count < lines.size() && heading_marks(lines, count).empty()) {
        ++count;
    }
    return std::exchange(lines, lines.subspan(count)).first(count);
}

bool have_one_level(Lines ours, Lines theirs) {
    std::set<std::string> levels{""};
    for (const Lines lines : {ours, theirs}) {
        for (std::size_t i = 0; i < lines.size(); ++i) {
            levels.insert(heading_marks(lines, i));
        }
    }
    return levels.size() <= 2;
}

/// Each entry stays whole, and under its own heading. Empty if its place is not clear.
std::optional<Strings> joined_entries(Lines ours, Lines theirs) {
    Strings joined;
    const auto add = [&](Lines lines) { joined.insert(joined.end(), lines.begin(), lines.end()); };
    while (true) {
        const std::size_t shared = shared_heading(ours, theirs);
        add(std::exchange(ours, ours.subspan(shared)).first(shared));
        theirs = theirs.subspan(shared);
        const Lines first = take_entries(ours);
        const Lines second = take_entries(theirs);
        // Two lists under one heading become one list.
        const bool is_one_list = !first.empty() && !second.empty() && is_blank_line(first.back()) &&
                                 (second.front().starts_with("- ") || second.front().starts_with("* "));
        add(first.first(first.size() - (is_one_list ? 1 : 0)));
        add(second);
        if (is_one_list && !is_blank_line(second.back())) {
            add(first.last(1));
        }
        if (!ours.empty() && !theirs.empty() && !have_one_level(ours, theirs) &&
            shared_heading(ours, theirs) == 0) {
            return std::nullopt;
        }
        const auto same = theirs.empty() ? ours.end() : std::ranges::find(ours, theirs.front());
        add({ours.begin(), same});
        ours = {same, ours.end()};
        if (ours.empty()) {
            add(theirs);
            return joined;
        }
        if (shared_heading(ours, theirs) == 0) {
            return std::nullopt; // The same words are underlined in two ways.
        }
    }
}

} // namespace

bool is_changelog(std::string_view path) {
    const std::string stem = join(checks::words_in_name(checks::stem_of(checks::file_name(path))), "");
    const std::string extension = lower(checks::extension_of(path));
    // Data can have such a name too, and then mostly in small letters and with no extension or `.txt`.
    const bool is_prose =
        one_of(extension, "md", "markdown", "rst", "adoc") ||
        (one_of(extension, "", "txt") && checks::file_name(path) != lower(checks::file_name(path)));
    return is_prose &&
           one_of(stem, "changelog", "changes", "history", "news", "releases", "releasenotes", "whatsnew");
}

std::optional<std::string> join_additions(std::string_view ancestor, std::string_view ours,
                                          std::string_view theirs) {
    const std::array sides{ChangelogText(ancestor), ChangelogText(ours), ChangelogText(theirs)};
    std::vector<Replacement> changes;
    sides[1].add_changes(sides[0], changes);
    sides[2].add_changes(sides[0], changes);
    std::ranges::stable_sort(changes, {}, [](const Replacement& change) { return change.range.begin; });
    std::string merged;
    const auto append = [&](Lines lines) {
        std::ranges::for_each(lines, [&](const auto& line) { merged += line; });
    };
    std::size_t taken = 0;
    for (auto change = changes.begin(); change != changes.end(); ++change) {
        append(Lines(sides[0].lines).subspan(taken, change->range.begin - taken));
        taken = change->range.end;
        const auto next = change + 1;
        if (next == changes.end() || next->range.begin > taken) {
            append(change->lines);
            continue;
        }
        if (change->range.size() > 0 || next->range.size() > 0) {
            return std::nullopt;
        }
        const auto joined = std::ranges::equal(change->lines, next->lines)
                                ? Strings(next->lines.begin(), next->lines.end())
                                : joined_entries(change->lines, next->lines);
        if (!joined) {
            return std::nullopt;
        }
        append(*joined);
        change = next;
    }
    append(Lines(sides[0].lines).subspan(taken));
    return merged;
}

std::string_view lockfile_command(std::string_view path) {
    static const std::map<std::string_view, std::string_view> commands{
        {"package-lock.json", "npm install"},
        {"npm-shrinkwrap.json", "npm install"},
        {"yarn.lock", "yarn install"},
        {"pnpm-lock.yaml", "pnpm install --no-frozen-lockfile"},
        {"bun.lock", "bun install"},
        {"bun.lockb", "bun install"},
        {"Cargo.lock", "cargo check"},
        {"go.sum", "go mod tidy"},
        {"uv.lock", "uv lock"},
        {"poetry.lock", "poetry lock"},
        {"pdm.lock", "pdm lock"},
        {"Pipfile.lock", "pipenv lock"},
        {"Gemfile.lock", "bundle install"},
        {"composer.lock", "composer update --minimal-changes"},
        {"mix.lock", "mix deps.get"},
        {"flake.lock", "nix flake lock"},
        {"pubspec.lock", "dart pub get"},
        {"packages.lock.json", "dotnet restore"}};
    const auto found = commands.find(checks::file_name(path));
    return found == commands.end() ? "" : found->second;
}

} // namespace loops::landing
