#pragma once

// The cgroup of the container that this runs in, of either version.

#include <optional>

namespace loops::guest {

// Each is empty if the container does not show it, and zero if there is no cap.
std::optional<double> memory_cap();
std::optional<double> cpu_cap();
std::optional<double> pids_cap();

/// How many of its processes were killed for memory.
int memory_kills();

} // namespace loops::guest
