#pragma once

#include "sandbox/launch.h"

namespace loops::guest {

/// Whether the last event in a log is one of the launch's `final_events`. A program may print a result
/// and then work on, so an earlier one does not count.
bool ends_in_final_event(const fs::path& log, const sandbox::Launch& launch);

} // namespace loops::guest
