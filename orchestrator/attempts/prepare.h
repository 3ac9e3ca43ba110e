#pragma once

#include "attempts/assignment.h"
#include "attempts/snapshots/store.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// Gives the attempt an empty folder with all of its parts, unless it has one that is full.
void clear_folder(const Assignment& assignment);

/// Fills the folder, which is clear or missing: the workspace, what the agent is told, and last the launch
/// file. Does nothing if that was done before.  Throws on failure.
void prepare(Assignment& assignment, sandbox::Runtime& runtime);

/// What `prepare` found. It is kept in the folder, so it outlasts a daemon that dies before the board has it.
policy::Preparation read_preparation(const Assignment& assignment);

/// For a check that is to leave a snapshot: its keys, by the settings under which it was prepared.
std::optional<SnapshotKeys> prepared_keys(const Assignment& assignment);

} // namespace loops::attempts
