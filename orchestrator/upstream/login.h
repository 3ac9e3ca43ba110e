#pragma once

#include "git/transport.h"
#include "landing/job_mirror.h"

namespace loops::upstream {

/// Keeps the token of a URL that was given with one, for this repository's fetches and pushes, in a
/// file that only the daemon's user and group can read.
void keep_url_credentials(const fs::path& mirror, const std::string& url);

/// What `keep_url_credentials` kept for this mirror. Remembers the password as a secret.
std::optional<git::Login> kept_login(const fs::path& mirror);

/// The job's repository with its login: from its URL, else its forge's token, else the user's own.
git::Remote remote_of(const landing::JobMirror& mirror, const std::stop_token& stop);

/// The same for another repository that people have named, such as a submodule. Only its own host's login is
/// used.
git::Remote remote_at(const landing::JobMirror& mirror, const std::string& address,
                      const std::stop_token& stop);

} // namespace loops::upstream
