#pragma once

// What passes between tasks other than through the job's branch.

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// Puts the task's comments in /task/messages.json, where a running agent can read them.
void deliver_comments(const Assignment& assignment);

/// The whole lines of /task/out/notes, which are for the task's siblings.
Strings read_notes(const Assignment& assignment);

/// The artifacts of the job's done tasks whose work does not land, by path. The latest wins.
std::map<std::string, std::string> handed_artifacts(const Assignment& assignment);

/// Writes `path` under `folder`, in place of whatever is in its way.
void write_artifact(const fs::path& folder, const fs::path& path, std::string_view content);

/// For a task whose work does not land: copies its artifacts to results/, and reads a lead's plan.
void collect_artifacts(const Assignment& assignment, policy::Evidence& evidence);

} // namespace loops::attempts
