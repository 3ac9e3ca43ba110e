#pragma once

#include "model/attempt.h"
#include "model/job.h"
#include "model/task.h"

namespace loops::inline model {

/// The legal moves. The board refuses every other.
bool may_move(TaskState from, TaskState to);
bool may_move(JobState from, JobState to);
bool may_move(AttemptState from, AttemptState to);

} // namespace loops::inline model
