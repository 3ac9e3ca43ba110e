#pragma once

#include "sandbox/mounts.h"

namespace loops::sandbox {

/// The bwrap command line, up to the program: this machine's software read-only, `mounts`, and no
/// network. Under root the program starts as root, able to do nothing but change its user.
Strings bubblewrap_command(const Home& home, const std::vector<Mount>& mounts);

/// Holds 1 where AppArmor forbids user namespaces to programs that have no profile, as on Ubuntu.
constexpr const char* apparmor_switch = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/// What to do about a bubblewrap that cannot make a sandbox, given the text of that file.
std::string bubblewrap_cure(std::string_view apparmor);

} // namespace loops::sandbox
