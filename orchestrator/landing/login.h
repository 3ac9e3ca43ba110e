#pragma once

#include "git/transport.h"
#include "landing/workspace.h"

namespace loops::landing {

/// What `keep_url_credentials` kept for this mirror. Remembers the password as a secret.
std::optional<git::Login> kept_login(const fs::path& mirror);

/// The job's repository with its login: from its URL, else its forge's token, else the user's own.
git::Remote remote_of(const Site& site, const std::stop_token& stop);

} // namespace loops::landing
