#pragma once

// Whether a repository's server lets this user in. Nothing is fetched, and nothing changes there.

#include "forge/host.h"

#include <stop_token>

namespace loops::upstream {

/// Logs in as a job's push would. The error is `forbidden` if the server wants another login.
Result<void> test_push_access(const Config& config, const std::string& repo, const std::stop_token& stop);

/// Tries the token of the repository's forge: by a push over HTTP, and else on the forge's API, which is all
/// that it is used for then.
Result<void> test_token(const Config& config, const std::string& repo, const std::stop_token& stop);

} // namespace loops::upstream
