#include "policy/gate/landing_outcome.h"

#include "policy/job/goal_loop.h"
#include "policy/schedule/new_tasks.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

/// The task, if it is still in the phase that an effect was started for.
const Task* task_in_phase(const JobWork* work, const TaskId& id, Phase phase) {
    const Task* task = work == nullptr ? nullptr : work->task(id);
    return task != nullptr && task->phase == phase ? task : nullptr;
}

void finish_landed(const Facts& facts, const Job& job, Task task, Changes& changes) {
    task.work.clear();
    task.incoming.clear();
    task.conflicts.clear();
    task.conflict_count = 0;
    finish_run(facts, job, std::move(task), changes);
}

} // namespace

Changes after_merge(const Facts& facts, const JobId& job, const TaskId& id, const MergeOutcome& merged) {
    Changes changes;
    const JobWork* work = facts.job(job);
    const Task* waiting = task_in_phase(work, id, Phase::waiting_to_land);
    if (waiting == nullptr || work->job.tip != merged.onto ||
        std::ranges::any_of(work->tasks,
                            [](const Task& other) { return other.phase > Phase::waiting_to_land; })) {
        return changes;
    }
    Task task = *waiting;
    if (!merged.conflicts.empty()) {
        Strings paths(merged.conflicts.size());
        std::ranges::transform(merged.conflicts, paths.begin(), &Conflict::path);
        note_conflicts(task, merged.conflicts);
        changes.save(
            after_conflict(task, "its work conflicts with the job's branch in " + one_line(join(paths, ", ")),
                           facts.config.settings));
    } else if (merged.candidate == merged.onto) {
        if (task.moves_base && !task.incoming.empty()) {
            Job updated = work->job;
            updated.base = task.incoming;
            changes.save(updated);
        }
        finish_landed(facts, work->job, task, changes);
    } else {
        const bool gated = !command_in(facts.config.options_for(work->job).verify).empty();
        task.candidate = merged.candidate;
        task.phase = gated ? Phase::verifying : Phase::advancing;
        changes.save(task);
    }
    return changes;
}

Changes after_advance(const Facts& facts, const JobId& job_id, const TaskId& id) {
    Changes changes;
    const JobWork* work = facts.job(job_id);
    if (const Task* advancing = task_in_phase(work, id, Phase::advancing)) {
        Job job = work->job;
        Task task = *advancing;
        job.tip = task.candidate;
        job.base = task.moves_base && !task.incoming.empty() ? task.incoming : job.base;
        task.landed.push_back(task.candidate);
        changes.save(job);
        finish_landed(facts, job, task, changes);
    }
    return changes;
}

void finish_run(const Facts& facts, const Job& job, Task task, Changes& changes) {
    if (task.returned.empty() && task.origin == Origin::lead && !task.run_again) {
        finish_iteration(job, std::move(task), changes);
        return;
    }
    if (task.returned.empty() && task.run_again) {
        changes.save(moved(std::move(task), TaskState::todo), "it asked to run again");
        return;
    }
    if (task.returned.empty()) {
        const std::string note = task.candidate.empty() ? "" : "landed as " + task.candidate.substr(0, 10);
        changes.save(moved(std::move(task), TaskState::done), note);
        return;
    }
    auto children = make_tasks(task.returned, job, &task, Origin::agent, facts.config, facts.new_id);
    changes.save(moved(std::move(task), TaskState::todo), "it returned " + count_of(children.size(), "task"));
    for (Task& child : children) {
        changes.save(std::move(child));
    }
}

Task after_conflict(Task task, const std::string& reason, const Settings& settings) {
    if (++task.conflict_count < settings.max_conflicts) {
        return moved(std::move(task), TaskState::ready, {reason});
    }
    Explanation why{fmt::format("{}, after {} tries", reason, task.conflict_count), unblock_command(task)};
    return blocked(std::move(task), TaskHold::conflicts, std::move(why));
}

void note_conflicts(Task& task, const std::vector<Conflict>& conflicts) {
    for (const Conflict& conflict : conflicts) {
        std::erase_if(task.conflicts, [&](const Conflict& known) { return known.path == conflict.path; });
        task.conflicts.push_back(conflict);
    }
}

} // namespace loops::policy
