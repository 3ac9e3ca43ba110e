#pragma once

#include "base/files.h"

namespace loops::guest {

/// `loops-guest supervise CONTROL`: carries out the launch in that folder, once, and leaves an exit
/// record. Returns the command's exit code.
int supervise(const fs::path& control);

} // namespace loops::guest
