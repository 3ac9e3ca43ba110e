#pragma once

#include "sandbox/runtime.h"

namespace loops::sandbox {

std::unique_ptr<Runtime> make_docker_runtime(const Home& home, const Settings& settings);

/// `local` or `host`.
std::unique_ptr<Runtime> make_process_runtime(RuntimeKind kind, const Home& home);

} // namespace loops::sandbox
