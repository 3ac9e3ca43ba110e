#include "policy/schedule/role_choice.h"
#include "base/secrets.h"

#include <cctype>
#include <fmt/core.h>

namespace loops::policy {
namespace {

using RoleScores = std::map<const Role*, int>;

/// The opening of a body says what the task is about; the rest is detail.
constexpr std::size_t matched_body_size = 4000;
constexpr std::size_t matched_path_count = 50;

/// Runs of letters, digits and `joiners`.
Strings words_in(std::string_view text, std::string_view joiners) {
    std::string spaced(text);
    std::ranges::replace_if(
        spaced,
        [&](char letter) {
            const auto byte = static_cast<unsigned char>(letter);
            return byte < 0x80 && std::isalnum(byte) == 0 && !contains(joiners, {&letter, 1});
        },
        ' ');
    Strings words = split(spaced, ' ');
    std::erase(words, "");
    return words;
}

Strings paths_mentioned(std::string_view text) {
    Strings paths;
    for (std::string& word : words_in(text, "./_-*")) {
        word.erase(word.find_last_not_of('.') + 1);
        if (word.find_first_of("./") != std::string::npos || word.ends_with("file")) {
            paths.push_back(std::move(word));
        }
    }
    return paths;
}

/// The role with the longest pattern for `path`, so that "*.test.*" wins over "*.tsx".
const Role* owner_of_path(const std::string& path, const Config& config) {
    const Role* owner = nullptr;
    std::size_t longest = 0;
    for (const auto& [name, role] : config.roles) {
        for (const std::string& pattern : role.match_files) {
            if (pattern.size() > longest && !only_people_assign(role) && path_matches(pattern, path)) {
                owner = &role;
                longest = pattern.size();
            }
        }
    }
    return owner;
}

/// A checker counts only if every path is its own: a change that comes with tests is a maker's.
RoleScores score_paths(Strings paths, const Config& config) {
    paths.resize(std::min(paths.size(), matched_path_count));
    RoleScores scores;
    for (const std::string& path : paths) {
        if (const Role* owner = owner_of_path(path, config)) {
            ++scores[owner];
        }
    }
    std::erase_if(scores, [&](const auto& score) {
        return score.first->kind == RoleKind::checker && score.second < std::ssize(paths);
    });
    return scores;
}

RoleScores score_keywords(std::string_view title, std::string_view body, const Config& config) {
    const auto spaced = [](std::string_view text) { return ' ' + join(words_in(lower(text), "+#"), " "); };
    const std::string title_words = spaced(title) + ' ';
    const std::string body_words = spaced(body) + ' ';
    RoleScores scores;
    for (const auto& [name, role] : config.roles) {
        for (const std::string& keyword : role.match_keywords) {
            const std::string phrase = spaced(keyword);
            const auto is_in = [&](const std::string& words) {
                return contains(words, phrase + ' ') || contains(words, phrase + "s ");
            };
            if (!only_people_assign(role) && (is_in(title_words) || is_in(body_words))) {
                scores[&role] += is_in(title_words) ? 3 : 1;
            }
        }
    }
    return scores;
}

/// A tie goes to a maker, then to a specialist, then to the first by name.
std::string best_scored(const RoleScores& scores) {
    const auto rank = [](const RoleScores::value_type& score) {
        const Role& role = *score.first;
        return std::tuple(-score.second, role.kind, role.name == default_role, role.name);
    };
    return std::ranges::min_element(scores, {}, rank)->first->name;
}

} // namespace

bool only_people_assign(const std::string& name, const Config& config) {
    const Role* role = config.role(name);
    return role != nullptr && only_people_assign(*role);
}

std::string match_role(const TaskSpec& spec, const Config& config) {
    const std::string_view body = head(spec.body, matched_body_size);
    RoleScores scores = score_paths(
        spec.files.empty() ? paths_mentioned(fmt::format("{} {}", spec.title, body)) : spec.files, config);
    if (scores.empty()) {
        scores = score_keywords(spec.title, body, config);
    }
    return scores.empty() ? std::string(default_role) : best_scored(scores);
}

std::optional<std::string> masked_role(const std::string& name, const Config& config) {
    if (std::ranges::none_of(config.roles, [&](const auto& role) { return masked(role.first) == name; })) {
        return std::nullopt;
    }
    return fmt::format("the name of the role \"{}\" holds the value of a secret, which is masked; rename the "
                       "role, or change the secret",
                       one_line(name, 60));
}

Result<void> require_role(const std::string& name, const Config& config) {
    if (config.role(lower(name)) != nullptr) {
        return {};
    }
    if (const auto broken = config.broken_roles.find(lower(name)); broken != config.broken_roles.end()) {
        return bad_input("that role cannot be read: " + broken->second);
    }
    if (const auto cause = masked_role(lower(name), config)) {
        return bad_input(*cause);
    }
    const Strings known = keys_of(config.roles);
    const std::string meant = nearest(name, known);
    return bad_input(fmt::format("there is no role \"{}\"; {}", one_line(name, 60),
                                 meant.empty() ? "the roles are " + join(known, ", ")
                                               : "did you mean \"" + meant + "\"?"));
}

std::vector<const Role*> assignable_roles(const Config& config) {
    std::vector<const Role*> roles;
    for (const auto& [name, role] : config.roles) {
        if (!only_people_assign(role) && name != lead_role) {
            roles.push_back(&role);
        }
    }
    return roles;
}

} // namespace loops::policy
