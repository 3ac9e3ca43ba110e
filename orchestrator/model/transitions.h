#pragma once

#include "model/job.h"
#include "model/task.h"

namespace loops::inline model {

/// The legal moves. The board refuses every other.
bool may_move(TaskState from, TaskState to);
bool may_move(JobState from, JobState to);

} // namespace loops::inline model
