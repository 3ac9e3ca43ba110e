#pragma once

// A warm sandbox starts with what the base's check built. Stale output there may cost time, but a job is
// never verified on it.

#include "policy/attempt/outcome.h"

namespace loops::policy {

/// Whether the attempt may start from a snapshot. `task` is null for a check of the job itself.
bool may_start_warm(const Job& job, const Task* task, const Attempt& attempt);

/// The job's further sandboxes start cold.
inline void give_up_warmth(JobGate& gate) { gate.warm_misses = JobGate::most_warm_misses; }

/// Takes the run of `verify` from cold on a tip that had only passed warm.
void judge_cold_run(Judgement& judgement, Job job);

} // namespace loops::policy
