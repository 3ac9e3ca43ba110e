#include "model/repo_url.h"

#include "base/text.h"

#include <array>

namespace loops::inline model {

RepoUrl::RepoUrl(std::string_view url) {
    std::string_view authority;
    const auto colon = url.find(':');
    if (colon != std::string_view::npos && url.substr(colon).starts_with("://")) {
        scheme = lower(url.substr(0, colon));
        url.remove_prefix(colon + 3);
        authority = url.substr(0, url.find('/'));
        url.remove_prefix(authority.size());
    } else if (colon < url.find('/')) {
        scheme = "ssh";
        authority = url.substr(0, colon);
        url.remove_prefix(colon + 1);
    }
    if (const auto at = authority.rfind('@'); at != std::string_view::npos) {
        userinfo = authority.substr(0, at);
        authority.remove_prefix(at + 1);
    }
    host = lower(authority);
    // On disk, "repo" and "repo.git" may both exist.
    const std::array<std::string_view, 3> endings{"/", is_local() ? "/.git" : ".git", "/"};
    for (const std::string_view ending : endings) {
        url.remove_suffix(url.ends_with(ending) ? ending.size() : 0);
    }
    path = url.substr(!host.empty() && url.starts_with('/') ? 1 : 0);
}

std::string repo_identity(std::string_view url) {
    const RepoUrl parts(url);
    return parts.host.empty() ? parts.path : parts.host + '/' + parts.path;
}

std::string without_credentials(std::string_view url) {
    const RepoUrl parts(url);
    std::string text(url);
    if (parts.is_http() && !parts.userinfo.empty()) {
        text.erase(parts.scheme.size() + 3, parts.userinfo.size() + 1);
    }
    return text;
}

} // namespace loops::inline model
