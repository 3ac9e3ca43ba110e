#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// Gives the attempt an empty folder with all of its parts, unless it has one that is full.
void clear_folder(const Assignment& assignment);

/// Fills the folder, which is clear or missing: the workspace, what the agent is told, and last the launch
/// file. Does nothing if that was done before.  Throws on failure.
void prepare(Assignment& assignment, const sandbox::Places& places);

/// What `prepare` found. It is kept in the folder, so it outlasts a daemon that dies before the board has it.
policy::Preparation read_preparation(const Assignment& assignment);

} // namespace loops::attempts
