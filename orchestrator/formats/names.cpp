#include "formats/names.h"

#include "base/text.h"
#include "model/repo_url.h"
#include "model/spec.h"

#include <arpa/inet.h>
#include <cstdlib>
#include <fmt/core.h>

namespace loops::formats {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether `text` is one or more ASCII letters, digits and `others`.
bool is_word(std::string_view text, std::string_view others) {
    return !text.empty() && text.size() <= 255 && std::ranges::all_of(lower(text), [&](char letter) {
        return is_digit(letter) || (letter >= 'a' && letter <= 'z') || contains(others, {&letter, 1});
    });
}

bool is_one_line(std::string_view text) {
    return printable(text) == text && text.find_first_of("\n\t") == std::string_view::npos;
}

bool is_port(const std::string& text) {
    return !text.empty() && text.size() <= 5 && !text.starts_with('0') &&
           std::ranges::all_of(text, is_digit) && std::stoi(text) <= 65535;
}

bool is_host_pattern(std::string host) {
    if (host.starts_with('[') && host.ends_with(']')) {
        in6_addr address{};
        return inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &address) == 1;
    }
    host.erase(0, host.starts_with("*.") ? 2 : 0);
    return is_word(host, ".-_") && !contains('.' + host + '.', "..") && !host.starts_with('-');
}

Error not_a(std::string_view what, std::string_view text, std::string_view fix) {
    return bad_input(fmt::format("\"{}\" is not {}; {}", one_line(scrub_urls(text), 80), what, fix));
}

/// A working copy, a bare repository, or a file that stands for one.
bool is_repository(const fs::path& path) {
    std::error_code unreadable;
    return fs::exists(path / ".git", unreadable) || fs::exists(path / "HEAD", unreadable) ||
           fs::is_regular_file(path, unreadable);
}

} // namespace

Result<std::string> allow_pattern(std::string_view text) {
    std::string pattern = lower(trim(text));
    if (contains(pattern, "://")) {
        return not_a("a host", text, "write the host alone: " + one_line(RepoUrl(pattern).host, 80));
    }
    const auto colon = pattern.ends_with(']') ? std::string::npos : pattern.rfind(':');
    if (pattern == "*" || (is_host_pattern(pattern.substr(0, colon)) &&
                           (colon == std::string::npos || is_port(pattern.substr(colon + 1))))) {
        return pattern;
    }
    return not_a("a host", text, "write HOST, *.DOMAIN, HOST:PORT or \"*\"");
}

Result<std::string> single_host(std::string_view text) {
    return contains(text, "*") ? not_a("one host", text, "write HOST or HOST:PORT") : allow_pattern(text);
}

Result<std::string> branch_name(std::string_view text) {
    text.remove_prefix(text.starts_with("refs/heads/") ? 11 : 0);
    const std::string framed = fmt::format("/{}/", text);
    const bool has_bad_part = std::ranges::any_of(Strings{"//", "/.", "..", ".lock/", "@{"},
                                                  [&](const auto& part) { return contains(framed, part); });
    if (has_bad_part || text.size() > 200 || !is_one_line(text) || text.starts_with('-') ||
        text.ends_with('.') || text == "@" || text == "HEAD" ||
        text.find_first_of(" ~^:?*[\\") != std::string_view::npos) {
        return not_a("a branch name that git takes", text, "write one like feature/sign-up");
    }
    return std::string(text);
}

Result<std::string> variable_name(std::string_view text) {
    if (!is_word(text, "_") || is_digit(text.front())) {
        // The message does not quote the text, because people paste the secret itself here.
        return bad_input("this is not the name of a variable; use letters, digits and _, as in MY_TOKEN");
    }
    return std::string(text);
}

Result<std::string> image_name(std::string_view text) {
    if (!is_word(text, "._-/:@") || !is_word(text.substr(0, 1), "") || contains(text, "..")) {
        return not_a("an image", text, "write one like node:22");
    }
    return std::string(text);
}

Result<std::string> cluster_name(std::string_view text) {
    if (!is_word(text, ".-") || !is_word(text.substr(0, 1), "") || lower(text) != text) {
        return not_a("a name that Kubernetes takes", text, "use lower-case letters, digits and -");
    }
    return std::string(text);
}

Result<std::string> registry_name(std::string_view text) {
    text.remove_suffix(text.ends_with('/') ? 1 : 0);
    const std::string_view host = text.substr(0, text.find('/'));
    if (!image_name(text) || contains(text, "@") || !single_host(host) ||
        (host != "localhost" && host.find_first_of(".:") == std::string_view::npos)) {
        return not_a("a registry", text, "write HOST or HOST/PATH, as in registry.example.com/team");
    }
    return std::string(text);
}

Result<std::string> node_choice(std::string_view text) {
    const Strings parts = split(text, '=');
    if (parts.size() == 1 ? !cluster_name(text)
                          : parts.size() != 2 || !is_word(parts[0], "._-/") || !is_word(parts[1], "._-")) {
        return not_a("a choice of nodes", text, "write a node's name, or LABEL=VALUE");
    }
    return std::string(text);
}

Result<std::string> role_name(std::string_view text) {
    if (!is_word(text, "._-") || !is_word(text.substr(0, 1), "")) {
        return not_a("a valid name", text, "use letters, digits, - and _");
    }
    return lower(text);
}

Result<std::string> title_text(std::string_view text) {
    if (text.size() > max_title_size) {
        return bad_input(
            fmt::format("this is longer than the limit of {} bytes; put detail in \"body\"", max_title_size));
    }
    return single_spaced(replace_all(std::string(text), "\u00A0", " "));
}

Result<std::string> model_name(std::string_view text) {
    if (!contains(text, "/") || text.starts_with('/') || text.ends_with('/') || !is_one_line(text)) {
        return not_a("PROVIDER/MODEL", text, "write it like anthropic/claude-sonnet-5-6");
    }
    const auto slash = text.find('/');
    return lower(text.substr(0, slash)).append(text.substr(slash));
}

Result<std::string> workspace_path(std::string_view text) {
    std::string path = fs::path(head(text, 4096)).lexically_normal().string();
    if (text.size() > 4096 || !is_one_line(text) || path.starts_with('/') || path == "." ||
        (path + '/').starts_with("../")) {
        return not_a("a path inside the repository", text, "write it from the top, like docs/report.md");
    }
    return path;
}

Result<std::string> path_pattern(std::string_view text) {
    const auto refused = [&](std::string_view fix) { return not_a("a pattern of paths", text, fix); };
    const Strings parts = split(text, '/');
    if (text.size() > 4096 || !is_one_line(text) || contains(text, ", ")) {
        return refused("write several as a list, like [tests, Makefile]");
    }
    if (contains(text, "\\")) {
        return refused("write / between folders, like tests/unit");
    }
    if (has(parts, "..") || text.starts_with("~/")) {
        return refused("write it from the top of the repository, like tests/unit");
    }
    if (text.starts_with('!')) {
        return refused("! makes no exception here, so list only the paths that are meant");
    }
    if (contains(text, "{") && contains(text, ",")) {
        return refused("braces are not expanded, so list each pattern by itself");
    }
    if (std::ranges::all_of(parts, [](const std::string& part) { return one_of(part, "", "."); })) {
        return refused("write \"**\" for every file");
    }
    return std::string(text);
}

Result<std::string> http_url(std::string_view text) {
    const RepoUrl url(text);
    if (!url.is_http() || url.host.empty() || contains(text, " ") || !is_one_line(text)) {
        return bad_input("this is not a URL; write one that begins with https:// or http://");
    }
    return std::string(text.substr(0, text.find_last_not_of('/') + 1));
}

Result<std::string> repo_location(std::string_view text) {
    const RepoUrl url(text);
    if (text.starts_with('-') || url.host.starts_with('-')) {
        return bad_input("a repository cannot begin with \"-\"; write a URL, or ./ before a path");
    }
    if (text.size() > 4096 || !is_one_line(text) || (url.is_http() && url.host.empty())) {
        return bad_input("this is not a repository; write one URL or path that git can clone");
    }
    return std::string(text);
}

std::string absolute_repo(const std::string& repo, const fs::path& folder) {
    constexpr std::string_view file_scheme = "file://";
    if (repo.starts_with(file_scheme) && repo.substr(file_scheme.size()).starts_with('/')) {
        return std::string(file_scheme) + absolute_repo(repo.substr(file_scheme.size()), folder);
    }
    if (repo.empty() || !RepoUrl(repo).scheme.empty()) {
        return repo;
    }
    const char* user_home = std::getenv("HOME");
    const fs::path path =
        repo.starts_with("~/") && user_home != nullptr ? fs::path(user_home) / repo.substr(2) : folder / repo;
    const fs::path normal = fs::absolute(path).lexically_normal();
    const std::string plain = normal.has_filename() ? normal : normal.parent_path();
    return !is_repository(plain) && is_repository(plain + ".git") ? plain + ".git" : plain;
}

std::string scrub_urls(std::string_view text) {
    const std::string folded = lower(text);
    std::string clean;
    std::size_t copied = 0;
    for (auto at = folded.find("http"); at != std::string::npos; at = folded.find("http", at + 4)) {
        const auto colon = at + (folded[at + 4] == 's' ? 5 : 4);
        // JSON may write each slash as \/.
        const auto start = std::min(folded.find_first_not_of(":/\\", colon), folded.size());
        if (at < copied || !contains(text.substr(colon, start - colon), "/")) {
            continue;
        }
        const auto authority = text.substr(start, text.find_first_of("/\" \t\r\n", start) - start);
        if (const auto sign = authority.rfind('@'); sign != std::string_view::npos) {
            clean += text.substr(copied, start - copied);
            copied = start + sign + 1;
        }
    }
    return clean.append(text.substr(copied));
}

} // namespace loops::formats
