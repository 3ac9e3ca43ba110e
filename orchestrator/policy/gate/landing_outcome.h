#pragma once

// What follows each step of a landing.

#include "policy/changes.h"

namespace loops::policy {

/// The task's work merged onto what was the job's tip.
struct MergeOutcome {
    Candidate candidate; // Its commit is that tip itself if the work adds nothing.
    std::vector<Conflict> conflicts;
};

/// The first in the job's landing queue, or null.
const Task* next_to_land(const JobWork& work);

Changes after_merge(const Facts& facts, const JobId& job, const TaskId& task, const MergeOutcome& merged);

/// The job's branch has moved to the task's candidate.
Changes after_advance(const Facts& facts, const JobId& job, const TaskId& task);

/// Keeps a declaration that comes with no change, for the probes of the tip.
void keep_declaration(const Facts& facts, Job job, Task& task, Changes& changes);

/// Ends a run whose changes are dealt with: the task is done, or waits for the tasks that it returned.
void finish_run(const Facts& facts, const Job& job, Task task, const FollowUp& follow_up, Changes& changes,
                const std::string& note = "");

/// Back to its agent, or blocked once that has happened too often. A conflict is no strike.
Task after_conflict(Task task, const std::string& reason, const Settings& settings);

/// Adds to the conflicts that a task has had since it last landed.
void note_conflicts(Task& task, const std::vector<Conflict>& conflicts);

} // namespace loops::policy
