#include "commands/hidden_text.h"

#include "base/enums.h"
#include "base/secrets.h"
#include "formats/node.h"
#include "model/repo_url.h"

#include <fmt/core.h>
#include <functional>
#include <set>

namespace loops::commands {
namespace {

constexpr std::string_view hidden_mark = "(hidden-";
/// Anything shorter would turn up in ordinary words.
constexpr std::size_t shortest_hidden = 6;

std::string numbered_mark(std::size_t index) { return fmt::format("{}{})", hidden_mark, index + 1); }

using LeafVisitor = std::function<void(const Strings& keys, const std::string& text)>;

void visit_leaves(const formats::Node& node, Strings& keys, const LeafVisitor& visit) {
    if (node.items.empty()) {
        visit(keys, node.text);
    }
    for (const formats::Node& item : node.items) {
        keys.push_back(item.key);
        visit_leaves(item, keys, visit);
        keys.pop_back();
    }
}

void visit_leaves(std::string_view yaml, const LeafVisitor& visit) {
    Strings keys;
    visit_leaves(formats::yaml_tree(yaml), keys, visit);
}

/// The runs of `text` between any of `separators`.
Strings runs_of(std::string_view text, std::string_view separators) {
    Strings runs;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, at), text.size());
        runs.emplace_back(text.substr(at, end - at));
        at = end + 1;
    }
    return runs;
}

bool may_hold_secret(const Strings& keys, const std::string& text) {
    if (keys.size() < 2 || (text.starts_with("${") && text.find('}') == text.size() - 1)) {
        return false;
    }
    const std::string name = lower(keys.back());
    if (lower(keys.front()) == "notify") {
        return name != "format";
    }
    return one_of(lower(keys[keys.size() - 2]), "env", "headers") && !contains(text, "${") &&
           std::ranges::any_of(names("key", "token", "secret", "pass", "credential", "auth", "dsn"),
                               [&](std::string_view word) { return contains(name, word); });
}

/// Looks in comments too, where an old webhook may have been left.
void add_url_parts(std::string_view yaml, const std::set<std::string>& harmless, Strings& parts) {
    for (std::string word : runs_of(yaml, " \t\r\n\"'")) {
        const std::size_t scheme_end = word.find("://");
        if (scheme_end == std::string::npos) {
            continue;
        }
        word.erase(word.find_last_not_of(",:}])") + 1);
        const RepoUrl url("x" + word.substr(std::min(scheme_end, word.size())));
        if (!url.userinfo.empty() && url.userinfo != "git") {
            parts.push_back(url.userinfo + '@');
        }
        const bool is_plain =
            one_of(url.path, "", "v1", "api/v1", "api/v3", "api/v4") && !contains(word, "?");
        if (!is_plain && !url.host.empty() && !contains(word, "${") &&
            std::ranges::none_of(harmless, [&](const std::string& text) { return contains(text, word); })) {
            parts.push_back(word.substr(scheme_end + 3));
        }
    }
}

/// Longest first, so that one inside another leaves nothing showing.
Strings secret_parts(std::string_view yaml) {
    Strings parts = known_secrets();
    std::set<std::string> harmless; // Texts in which a URL's path is only a path.
    visit_leaves(yaml, [&](const Strings& keys, const std::string& text) {
        if (keys.size() > 1 && keys.front() == "repos") {
            harmless.insert(keys[1]);
        }
        if (keys.size() == 1 && one_of(keys.front(), "prompt", "description", "system_prompt")) {
            harmless.insert(text);
        }
        if (may_hold_secret(keys, text)) {
            // Quoting or folding may have spelt it differently.
            const bool is_verbatim = contains(yaml, text) && !contains(text, "\n");
            for (const std::string& run : is_verbatim ? Strings{text} : runs_of(text, " \t\n\"'\\/")) {
                parts.push_back(run.size() < shortest_hidden ? "" : run);
            }
        }
    });
    add_url_parts(yaml, harmless, parts);
    std::erase_if(parts, [&](const std::string& part) { return part.empty() || !contains(yaml, part); });
    std::ranges::sort(parts, [](const std::string& one, const std::string& other) {
        return std::pair(other.size(), one) < std::pair(one.size(), other);
    });
    return parts;
}

/// Each value that has a mark, with its keys; and each key that has one.
std::set<Strings> marked_places(std::string_view yaml) {
    std::set<Strings> places;
    visit_leaves(yaml, [&](const Strings& keys, const std::string& text) {
        Strings place;
        Strings words = keys;
        words.push_back(text);
        for (const std::string& word : words) {
            place.push_back(word);
            if (contains(word, hidden_mark)) {
                places.insert(place);
            }
        }
    });
    return places;
}

} // namespace

HiddenText::HiddenText(std::string_view yaml) {
    const Strings parts = secret_parts(yaml);
    const auto size_of_part_at = [&](std::size_t at) {
        const auto part = std::ranges::find_if(
            parts, [&](const std::string& one) { return yaml.substr(at).starts_with(one); });
        return part == parts.end() ? 0 : part->size();
    };
    while (!yaml.empty()) {
        std::size_t end = size_of_part_at(0);
        // Parts that overlap are hidden as one, or the rest of the later one would show.
        for (std::size_t at = 1; at < end; ++at) {
            end = std::max(end, at + size_of_part_at(at));
        }
        if (end == 0) {
            shown_ += yaml.front();
            yaml.remove_prefix(1);
            continue;
        }
        shown_ += numbered_mark(parts_.size());
        parts_.emplace_back(yaml.substr(0, end));
        yaml.remove_prefix(end);
    }
}

std::string HiddenText::restored(std::string_view edited) const {
    const auto moved = [] {
        return Error("a value with (hidden-N) in it can be removed, but only changed or moved on the server",
                     ErrorKind::forbidden);
    };
    if (!std::ranges::includes(marked_places(shown_), marked_places(edited))) {
        throw moved();
    }
    std::string text(edited);
    Strings put_back;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (contains(text, numbered_mark(i))) {
            text = replace_all(std::move(text), numbered_mark(i), parts_[i]);
            put_back.push_back(parts_[i]);
        }
    }
    const HiddenText next(text);
    if (std::ranges::any_of(put_back,
                            [&](const std::string& part) { return contains(next.shown(), part); })) {
        throw moved();
    }
    return text;
}

} // namespace loops::commands
