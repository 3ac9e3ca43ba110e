#pragma once

// Commit messages, with secrets masked.

#include "model/task.h"

namespace loops::landing {

/// For the one commit in which a task's work lands.
std::string landing_message(const Task& task);

/// For a commit on the task's own branch. `what` says which step made it.
std::string work_message(const Task& task, const std::string& what);

} // namespace loops::landing
