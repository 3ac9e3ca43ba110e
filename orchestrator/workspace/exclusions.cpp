#include "workspace/exclusions.h"

#include "base/enums.h"
#include "base/secrets.h"

#include <set>

namespace loops::workspace {
namespace {

// Only names that nobody gives to source code: `vendor`, `build` and `env` are not among them.
constexpr auto dependency_folders =
    names("node_modules", "bower_components", "jspm_packages", ".pnpm-store", ".npm", ".next", ".nuxt",
          ".svelte-kit", ".parcel-cache", ".turbo", "__pycache__", "__pypackages__", "site-packages", ".venv",
          ".tox", ".nox", ".eggs", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".gradle", ".terraform",
          ".dart_tool", ".stack-work", ".zig-cache");
// What a virtualenv, a conda environment, a cache or a build tree holds, whatever it is called.
constexpr auto telltale_files = names("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt");

struct TokenShape {
    std::string_view prefix;
    std::size_t length; // At least, after the prefix.
    const char* what;
};

constexpr std::array<TokenShape, 13> token_shapes{{
    {"ghp_", 36, "a GitHub token"},
    {"gho_", 36, "a GitHub token"},
    {"ghs_", 36, "a GitHub token"},
    {"ghu_", 36, "a GitHub token"},
    {"github_pat_", 82, "a GitHub token"},
    {"glpat-", 20, "a GitLab token"},
    {"sk-ant-", 80, "an Anthropic key"},
    {"sk-proj-", 48, "an OpenAI key"},
    {"xoxb-", 40, "a Slack token"},
    {"xoxp-", 40, "a Slack token"},
    {"sk_live_", 24, "a Stripe key"},
    {"rk_live_", 24, "a Stripe key"},
    {"pypi-AgE", 50, "a PyPI token"},
}};

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// The run of letters, digits and `others` with which `text` begins, up to a length that is ample.
std::string_view leading_run(std::string_view text, std::string_view others) {
    text = text.substr(0, 256);
    const auto end = std::ranges::find_if(
        text, [&](char c) { return !is_alphanumeric(c) && others.find(c) == std::string_view::npos; });
    return {text.begin(), end};
}

/// Tells a real value from "xxxx", "your-token-here" and "1234567890abcdef".
bool looks_random(std::string_view text) {
    const auto holds = [&](char first, char last) {
        return std::ranges::any_of(text, [&](char c) { return c >= first && c <= last; });
    };
    const std::string small = lower(text);
    return holds('a', 'z') && holds('A', 'Z') && std::set(text.begin(), text.end()).size() >= 12 &&
           !contains(small, "example") && !contains(small, "abcdef") && !contains(small, "123456");
}

bool has_new_token(std::string_view content, std::string_view before, const TokenShape& shape) {
    for (auto at = content.find(shape.prefix); at != std::string_view::npos;
         at = content.find(shape.prefix, at + 1)) {
        const std::string_view token = leading_run(content.substr(at + shape.prefix.size()), "-_");
        if ((at == 0 || !is_alphanumeric(content[at - 1])) && token.size() >= shape.length &&
            looks_random(token) && !contains(before, token)) {
            return true;
        }
    }
    return false;
}

/// Code may well name the first line of a key. It takes a line of the key itself to count.
bool has_new_private_key(std::string_view content, std::string_view before) {
    constexpr std::string_view word = "PRIVATE KEY";
    for (auto at = content.find(word); at != std::string_view::npos; at = content.find(word, at + 1)) {
        const std::size_t lead = std::min<std::size_t>(at, 24);
        if (!contains(content.substr(at - lead, lead), "-----BEGIN ")) {
            continue;
        }
        std::string_view rest = content.substr(at, 400);
        for (rest = rest.substr(0, rest.find("-----END")); !rest.empty();) {
            const std::string_view line = leading_run(rest, "+/");
            if (line.size() >= 60 && looks_random(line) && !contains(before, line)) {
                return true;
            }
            rest.remove_prefix(std::max<std::size_t>(line.size(), 1));
        }
    }
    return false;
}

} // namespace

std::optional<std::string> folder_exclusion(std::string_view name, const Strings& children) {
    if (has(dependency_folders, name) || name.ends_with(".egg-info") ||
        std::ranges::any_of(telltale_files, [&](std::string_view file) { return has(children, file); })) {
        return "a folder of dependencies or build output that .gitignore does not name";
    }
    return std::nullopt;
}

std::optional<std::string> filter_exclusion(const std::string& filter, std::string_view content) {
    const bool is_encrypted =
        filter.starts_with("git-crypt") && content.starts_with(std::string_view("\0GITCRYPT\0", 10));
    if (content.empty() || is_encrypted) {
        return std::nullopt;
    }
    return "is under the git filter " + one_line(filter, 40) +
           ", which cannot be run here, and must not go out raw";
}

std::optional<std::string> content_exclusion(std::string_view content, std::string_view before,
                                             const Strings& secrets) {
    for (const std::string& secret : secrets) {
        if (contains(content, secret) && !contains(before, secret)) {
            return "holds " + secret_label(secret);
        }
    }
    if (has_new_private_key(content, before)) {
        return "holds a private key";
    }
    for (const TokenShape& shape : token_shapes) {
        if (has_new_token(content, before, shape)) {
            return std::string("holds ") + shape.what;
        }
    }
    return std::nullopt;
}

} // namespace loops::workspace
