#pragma once

#include <string>
#include <sys/types.h>
#include <vector>

namespace loops::sandbox {

/// A text that differs each time the machine starts.
const std::string& this_boot();

/// "PID START BOOT", which no other process ever has; "" once it has ended.
std::string process_identity(pid_t pid);

/// Parents come before their children.
std::vector<pid_t> descendants_of(pid_t ancestor);

} // namespace loops::sandbox
