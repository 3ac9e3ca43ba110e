#pragma once

// Steering for tasks that have yet to run.

#include "policy/steering/waiting_tasks.h"
#include "store/transaction.h"

namespace loops::commands {

/// The board's counter that holds the serial of the task that is first in line.
constexpr const char* first_in_line_counter = "first_in_line";

/// Gives the task the next free slot that no check needs, whatever the priorities.
Result<Reply> run_next(Store& store, std::string_view card);

using policy::TaskEdit;

/// For a task that has had no attempt.
Result<Reply> edit_task(Store& store, std::string_view card, const TaskEdit& edit);

Result<Priority> parse_priority(std::string_view word);

} // namespace loops::commands
