// Steering: the commands that free what has stopped.

#include "policy/steering/parts.h"

namespace loops::policy {
namespace {

Task freed_task(const JobWork& work, Task task) {
    const bool waits = std::ranges::any_of(work.tasks, [&](const Task& other) {
        return other.parent == task.id ? !is_finished(other)
                                       : has(task.depends_on, other.id) &&
                                             !one_of(other.state(), TaskState::done, TaskState::skipped);
    });
    task.tries = {};
    task.work.set_aside.reset();
    if (task.lead) {
        task.lead->iterations = task.lead->idle_iterations = 0;
    }
    // A task that has to wait for a child again will run again, because it must see that child's result.
    const auto* held = std::get_if<phase::Blocked>(&task.phase);
    const phase::Ready ready{held == nullptr ? std::nullopt : held->finished_run};
    return moved(std::move(task), waits ? Phase(phase::Todo{}) : ready);
}

std::vector<Task> freed_tasks(const JobWork& work, const auto& is_to_be_freed) {
    std::vector<Task> freed;
    for (const Task& task : work.tasks) {
        if (is_to_be_freed(task)) {
            freed.push_back(freed_task(work, task));
        }
    }
    return freed;
}

Steered retry_task(const JobWork& work, Task task) {
    if (task.state() == TaskState::crashed || (task.not_before != Time{} && !needs_person(task))) {
        task.not_before = {};
        return with_their_job(work, {task});
    }
    if (task.state() == TaskState::triage) {
        throw misfit(task, fmt::format("give it a role with `loops assign {} ROLE`", task.id));
    }
    if (!one_of(task.state(), TaskState::blocked, TaskState::gave_up)) {
        throw misfit(task,
                     fmt::format("it has not stopped; `loops comment {} TEXT` leaves it guidance", task.id));
    }
    if (const Task* parent = work.task(task.parent); is_finished(task) && parent != nullptr &&
                                                     parent->state() != TaskState::todo &&
                                                     !needs_person(*parent)) {
        throw bad_input(fmt::format(
            "{0} gave up, and its parent has gone on without it: see `loops show {1}`", task.id, parent->id));
    }
    return with_their_job(work, {freed_task(work, std::move(task))});
}

Steered retry_job(const JobWork& work) {
    const Job& job = work.job;
    if (is_finished(job.state)) {
        throw finished_job(job);
    }
    if (awaits_approval(job)) {
        throw misfit(job, fmt::format("it waits for `loops approve {}`", job.id));
    }
    if (needs_person(job)) {
        // One fault may have blocked both the job and its tasks.
        const auto shares_fault = [&](const Task& task) {
            return job.why.kind == HoldKind::fault && is_held_for(task, HoldKind::fault);
        };
        return Steered{freed_job(job), freed_tasks(work, shares_fault)};
    }
    auto freed = freed_tasks(
        work, [](const Task& task) { return needs_person(task) && task.state() != TaskState::triage; });
    if (!freed.empty()) {
        return with_their_job(work, std::move(freed));
    }
    if (const auto roleless = std::ranges::find(work.tasks, TaskState::triage, &Task::state);
        roleless != work.tasks.end()) {
        return retry_task(work, *roleless);
    }
    if (job.state == JobState::blocked || job.not_before != Time{}) {
        return Steered{freed_job(job), {}};
    }
    throw misfit(job,
                 fmt::format("nothing in it has stopped; `loops show {}` says what it is doing", job.id));
}

} // namespace

Steered retry(const JobWork& work, const std::string& id) {
    return id == work.job.id ? retry_job(work) : retry_task(work, steerable_task(work, id));
}

Steered fix_verify(const JobWork& work, const std::string& id, const Config& config) {
    if (id != work.job.id || !may_fix_verify(work.job, config)) {
        throw bad_input(
            fmt::format("--fix-verify is for a job whose `verify` fails on its base, and {} is not one", id));
    }
    Job job = freed_job(work.job);
    job.options.fix_verify = true;
    return Steered{job, {}};
}

Steered assign(const JobWork& work, const std::string& id, const std::string& role) {
    Task task = steerable_task(work, id);
    if (task.state() == TaskState::running) {
        throw misfit(task, "wait until it stops, or cancel it");
    }
    task.role = role;
    return task.state() == TaskState::triage ? with_their_job(work, {moved(task, phase::Todo{})})
                                             : Steered{std::nullopt, {task}};
}

Steered set_cap(const JobWork& work, const std::string& id, const Cap& cap, Usd spent_usd,
                std::int64_t spent_tokens) {
    if (is_finished(work.job.state)) {
        throw finished_job(work.job);
    }
    if ((cap.usd && *cap.usd <= spent_usd) || (cap.tokens && *cap.tokens <= spent_tokens)) {
        throw bad_input(
            fmt::format("{} has used {} already: the figure is the new total, so give a higher one", id,
                        cap.usd ? usd_text(spent_usd) : fmt::format("{} tokens", spent_tokens)));
    }
    const auto capped = [&](auto card) {
        card.cap.usd = cap.usd ? cap.usd : card.cap.usd;
        card.cap.tokens = cap.tokens ? cap.tokens : card.cap.tokens;
        return card;
    };
    if (id != work.job.id) {
        const Task& task = steerable_task(work, id);
        return is_held_for(task, HoldKind::budget) ? with_their_job(work, {capped(freed_task(work, task))})
                                                   : Steered{std::nullopt, {capped(task)}};
    }
    Steered steered = with_their_job(
        work, freed_tasks(work, [](const Task& task) { return is_held_for(task, HoldKind::budget); }));
    steered.job = capped(is_held_for(work.job, HoldKind::budget) ? freed_job(work.job)
                                                                 : steered.job.value_or(work.job));
    return steered;
}

Steered after_allow(const JobWork& work, const Strings& ids) {
    const auto was_refused = [&](const Task& task) {
        return is_held_for(task, HoldKind::host) && has(ids, task.id);
    };
    Steered steered = with_their_job(work, freed_tasks(work, was_refused));
    const Job& job = work.job;
    if (has(ids, job.id) && (is_held_for(job, HoldKind::base_check) || is_held_for(job, HoldKind::goal))) {
        steered.job = freed_job(job);
    }
    return steered;
}

} // namespace loops::policy
