#pragma once

#include "policy/attempt/outcome.h"

// Invariant 10: what an agent made either lands, or is named on its card and to its next run.
namespace loops::policy {

/// Brings the task's list up to date with what this run left out, and with what it committed after all.
void note_left_out(Task& task, const Evidence& evidence);

/// Has the agent run once more, at no strike, if it has not heard of all that was left out. True if so.
bool send_back_for_left_out(Judgement& judgement, Task task);

/// What the job's finished tasks changed and its branch lacks.
Strings left_out_paths(const JobWork& work);

} // namespace loops::policy
