#pragma once

#include "attempts/assignment.h"

namespace loops::attempts {

/// Gives the attempt an empty folder with all of its parts, unless it has one that is full.
void clear_folder(const Assignment& assignment);

/// Has this process mask what the attempt's sandbox was given, which the settings may no longer name.
void remember_secrets_of(const Home& home, const Attempt& attempt);

/// Fills the folder, which is clear or missing: the workspace, what the agent is told, and last the launch
/// file. Does nothing if that was done before. Fails on a fault of the settings; throws on one of the disk.
Result<void> prepare(Assignment& assignment, const sandbox::Places& places);

} // namespace loops::attempts
