#pragma once

// What the gate makes of a candidate's runs. One that is built on others is only judged once they have
// landed.

#include "policy/attempt/outcome.h"

namespace loops::policy {

void judge_green_run(Judgement& judgement, Task task);
void judge_red_run(Judgement& judgement, Task task);
void judge_landing_probe(Judgement& judgement, Task task);

/// Compares the green run of the first candidate with the tip's. Gives the finding if that sends it back, or
/// has it run again.
std::optional<Finding> weigh_green_run(const Facts& facts, Job job, Task task, Changes& changes);

/// The probes of the first candidate have been planned.
Changes after_candidate_inspection(const Facts& facts, const JobId& job, const TaskId& id,
                                   const CommitId& commit, const Audit& audit);

} // namespace loops::policy
