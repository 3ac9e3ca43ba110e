#pragma once

// Safe mode's part in the tasks that an agent returns.

#include "safe_mode/screening.h"

namespace loops::safe_mode {

/// What the screening model is shown of a task.
std::string screened_text(const TaskSpec& task);

/// Removes the tasks that are denied or that need one that is. Gives the reasons for the first few.
Strings remove_denied(std::vector<TaskSpec>& tasks, const std::vector<Verdict>& verdicts);

} // namespace loops::safe_mode
