#pragma once

#include "policy/job/job_flow.h"

namespace loops::policy {

/// The next move of each task of a job that is at work.
void advance_tasks(JobTurn& turn);

/// Keeps the reasons of a blocked job's waiting tasks current.
void explain_waiting_tasks(JobTurn& turn);

/// False only if every unfinished task needs a person, or waits for one that does.
bool any_task_can_move(const JobWork& work, const Config& config);

/// The role of the latest maker among `preferred`, else among all whose work has landed, else `backend`.
/// A role that only a person may assign is passed over.
std::string last_maker(const JobWork& work, const std::vector<TaskId>& preferred, const Config& config);

/// The role for work that the orchestrator adds: the job's assignee, else the last maker.
std::string mending_role(const JobWork& work, const Config& config);

} // namespace loops::policy
