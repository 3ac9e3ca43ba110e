#pragma once

#include "model/config.h"
#include "model/home.h"

#include <stop_token>

namespace loops::upstream {

/// Fetches the job's `git_dependencies` and tries the signing key, so that neither fails after agents have
/// been paid for. Throws as a fetch does.
void meet_prerequisites(const Home& home, const Config& config, const Job& job, const std::stop_token& stop);

} // namespace loops::upstream
