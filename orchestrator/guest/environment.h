#pragma once

#include "base/process.h"
#include "sandbox/launch.h"

namespace loops::guest {

/// The launch's defaults, then the image's variables, then the sandbox's own, then those of the launch.
Environment first_environment(const sandbox::Launch& launch, int gateway_port);

/// Has git in this sandbox reach the launch's `fetch_hosts` through the gateway, which serves only fetches.
void route_git_fetches(const sandbox::Launch& launch, int gateway_port);

/// The command line that runs `verify` or `until`.
Strings check_command(const std::string& script);

/// The command line that runs `setup`, and saves what it has exported however it ends.
Strings setup_command(const sandbox::Launch& launch);

/// `loops-guest save-env FILE`, which that command line calls.
void save_environment(const fs::path& file);

/// What `setup` left exported, or `env` if it saved nothing.
Environment environment_after_setup(const sandbox::Launch& launch, Environment env);

} // namespace loops::guest
