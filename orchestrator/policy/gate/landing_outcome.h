#pragma once

// What follows each step of a landing.

#include "policy/changes.h"

namespace loops::policy {

struct MergeOutcome {
    Candidate candidate;
    TaskId waits_for; // Set, with no commit made, if its files are those of a task that keeps its place.
};

/// The task, if its candidate still has the standing that an effect was started for.
std::optional<Task> task_standing(const Facts& facts, const JobId& job, const TaskId& id, Standing standing);

Changes after_merge(const Facts& facts, const JobId& job, const TaskId& task, const MergeOutcome& merged);

/// For a task whose candidate is built on the job's tip, and is a dead end.
void leave_queue(const Facts& facts, const Job& job, Task task, Changes& changes);

/// The job's branch has moved to the task's candidate.
Changes after_advance(const Facts& facts, const JobId& job, const TaskId& task);

/// Keeps a declaration that comes with no change, for the probes of the tip.
void keep_declaration(const Facts& facts, Job job, Task& task, Changes& changes);

/// Ends a run whose changes are dealt with: the task is done, or waits for the tasks that it returned.
void finish_run(const Facts& facts, const Job& job, Task task, const FollowUp& follow_up, Changes& changes,
                const std::string& note = "");

/// Back to its agent, or blocked once that has happened too often. It is no strike.
Task after_failed_resolution(Task task, const std::string& reason, const Settings& settings);

/// Adds to the conflicts that a task has had since it last landed.
void note_conflicts(Task& task, const std::vector<Conflict>& conflicts);

} // namespace loops::policy
