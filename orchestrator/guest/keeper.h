#pragma once

#include "base/files.h"
#include "base/text.h"

namespace loops::guest {

/// `loops-guest keep RECORD LOG PROGRAM...`: what an engine does for a container, for the runtimes
/// that have none. Returns at once, leaving a detached keeper that runs the program in a clean
/// environment and ends all that it leaves behind. RECORD gets a line with the keeper's identity, and
/// later one with the exit code; if it has a line already, nothing is started.
void keep(const fs::path& record, const fs::path& log, const Strings& program);

} // namespace loops::guest
