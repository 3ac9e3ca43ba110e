#pragma once

// What a person's command does to the cards. The dispatcher does the rest: it stops the sandbox of a
// task that is no longer running, and starts what has become free.

#include "model/config.h"
#include "model/open_work.h"

namespace loops::policy {

/// The cards that a command changes, as they are to be saved.
struct Steered {
    std::optional<Job> job;
    std::vector<Task> tasks;
};

// `id` names the job or one of its tasks. A command that does not fit the card's state is
// thrown as `bad_input`, which says what to do instead.

/// A task with its unfinished children and all that depends on it, or a job with all of its tasks.
/// A job that was done and then reopened is done again.
Steered cancel(const JobWork& work, const std::string& id);

/// Cancels the task's unfinished children. What depends on it goes ahead.
Steered skip(const JobWork& work, const std::string& id);

/// `retry` and `unblock`.
Steered retry(const JobWork& work, const std::string& id);

/// Makes the `verify` that fails on a job's base its goal.
Steered fix_verify(const JobWork& work, const std::string& id, const Config& config);

Steered assign(const JobWork& work, const std::string& id, const std::string& role);

/// Approves one thing: the plan or the push that the job is held for, or else its changed checks.
Steered approve(const JobWork& work, const std::string& id);

/// A comment on an `auto` job whose plan waits for approval has it planned again.
Steered after_comment(const JobWork& work, const std::string& id);

/// Has a job that has stopped merge in what has moved on the server. With `feedback`, a task follows.
Steered sync(const JobWork& work, const std::string& id, std::optional<Task> feedback, const Config& config);

/// Takes a finished job off the list of those to review.
Steered archive(const JobWork& work, const std::string& id);

/// Puts it back.
Steered unarchive(const JobWork& work, const std::string& id);

/// Lays `cap` over the card's own, and frees what a budget stopped.
Steered set_cap(const JobWork& work, const std::string& id, const Cap& cap, Usd spent_usd,
                std::int64_t spent_tokens);

/// Frees those of `ids` that a refused host may have stopped.
Steered after_allow(const JobWork& work, const Strings& ids);

Result<void> require_room_for_task(const JobWork& work, const Settings& settings);

/// With no assignee, the role is chosen as for a spec's task.
Steered add_task(const JobWork& work, const TaskSpec& spec, const TaskId& id, const Config& config);

/// Adds a top-level task with the same request, role, priority and dependencies as `original`.
Steered duplicate_task(const JobWork& work, const std::string& original, const TaskId& id,
                       const Config& config);

/// An empty part keeps its value.
struct TaskEdit {
    std::optional<std::string> title;
    std::optional<std::string> body;
    std::optional<std::string> role;
    std::optional<Priority> priority;
};

Steered edit_task(const JobWork& work, const std::string& id, const TaskEdit& edit, bool has_started,
                  const Config& config);

/// The task with any back-off ended, if it waits for nothing but that and a slot.
Task next_to_run(const JobWork& work, const std::string& id);

} // namespace loops::policy
