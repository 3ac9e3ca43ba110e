#pragma once

#include "attempts/assignment.h"

namespace loops::attempts {

/// Fills the attempt's folder: the workspace, what the agent is told, and last the launch file.
/// Does nothing if that was done before. Fails on a fault of the settings; throws on one of the disk.
Result<void> prepare(Assignment& assignment, const sandbox::Places& places);

} // namespace loops::attempts
