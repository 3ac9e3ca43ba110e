#pragma once

#include <string>
#include <string_view>

namespace loops::inline model {

/// The parts of anything that `git` takes as a repository.
struct RepoUrl {
    explicit RepoUrl(std::string_view url);

    std::string scheme;   // "ssh" for git@host:path, "" for a plain path.
    std::string userinfo; // What stands before the "@".
    std::string host;     // In lower case, with any port.
    std::string path;     // Without a trailing slash or "/.git"; on a server, without ".git".

    [[nodiscard]] bool is_local() const { return scheme.empty() || scheme == "file"; }
    [[nodiscard]] bool is_http() const { return scheme == "http" || scheme == "https"; }
};

/// The same text for every spelling of one repository: HTTPS or SSH, with or without ".git".
/// The local paths "repo" and "repo/.git" are one repository, and "repo.git" is another.
std::string repo_identity(std::string_view url);

/// An HTTP URL without its user and token. Other URLs are returned as they are.
std::string without_credentials(std::string_view url);

} // namespace loops::inline model
