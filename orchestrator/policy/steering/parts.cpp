#include "policy/steering/parts.h"

namespace loops::policy {

Error finished_job(const Job& job) {
    return bad_input(fmt::format("job {} is {}: submit a new one for more work", job.id, name_of(job.state)));
}

const Task& steerable_task(const JobWork& work, const std::string& id) {
    const Task* task = work.task(TaskId(id));
    if (task == nullptr) {
        throw bad_input(fmt::format("{0} is a job, and this takes a task: `loops show {0}` lists them", id));
    }
    if (is_finished(task->state())) {
        throw misfit(*task, "it can no longer be changed; `loops add` makes new work");
    }
    return is_finished(work.job.state) ? throw finished_job(work.job) : *task;
}

Job freed_job(Job job) {
    if (job.why.kind == HoldKind::tasks) {
        return moved(std::move(job), JobState::running);
    }
    if (job.why.kind == HoldKind::goal) {
        // What the person mended may be enough, and `until` is cheaper than another repair.
        job.goal.checked.clear();
    }
    job.goal.repairs = job.gate.repairs = 0;
    if (job.gate.state == TipState::refused) {
        // The person may have changed the job's rules, so the gate looks again before it adds a repair.
        job.gate.state = TipState::owed;
        job.gate.audit = {};
    }
    const bool unplanned = job.mode != Mode::pre && !is_at_work(job.stage);
    return moved(std::move(job), unplanned ? JobState::triage : JobState::running);
}

Steered with_their_job(const JobWork& work, std::vector<Task> tasks) {
    const bool frees_job =
        !tasks.empty() && (is_held_for(work.job, HoldKind::tasks) || is_held_for(work.job, HoldKind::fault));
    return {frees_job ? std::optional(freed_job(work.job)) : std::nullopt, std::move(tasks)};
}

} // namespace loops::policy
