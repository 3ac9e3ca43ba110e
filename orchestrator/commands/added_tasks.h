#pragma once

// More tasks for a job that is under way.

#include "store/transaction.h"

namespace loops::commands {

/// Adds to the job of `card`. With no assignee the role is chosen as for a spec's task.
Result<Reply> add_task(Store& store, std::string_view card, const TaskSpec& spec);

/// A new top-level task with the same request, role, priority and dependencies.
Result<Reply> duplicate_task(Store& store, std::string_view card);

} // namespace loops::commands
