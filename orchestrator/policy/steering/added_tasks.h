#pragma once

// More tasks for a job that is under way. A command that does not fit is `bad_input`.

#include "policy/steering/steering.h"

namespace loops::policy {

Result<void> require_room_for_task(const JobWork& work, const Settings& settings);

/// With no assignee, the role is chosen as for a spec's task.
Result<Steered> add_task(const JobWork& work, const TaskSpec& spec, const TaskId& id, const Config& config);

/// Adds a top-level task with the same request, role, priority and dependencies as `original`.
Result<Steered> duplicate_task(const JobWork& work, const std::string& original, const TaskId& id,
                               const Config& config);

} // namespace loops::policy
