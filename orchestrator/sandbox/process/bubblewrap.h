#pragma once

#include "sandbox/mounts.h"

namespace loops::sandbox {

/// The bwrap command line, up to the program: this machine's software read-only, `mounts`, and no
/// network. Under root the program starts as root, able to do nothing but change its user.
Strings bubblewrap_command(const Home& home, const std::vector<Mount>& mounts);

} // namespace loops::sandbox
