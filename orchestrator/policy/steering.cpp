#include "policy/steering.h"

#include "policy/task_flow.h"

#include <fmt/core.h>
#include <set>

namespace loops::policy {
namespace {

Error misfit(const auto& card, std::string_view advice) {
    return bad_input(fmt::format("{} is {}: {}", card.id, name_of(card.state), advice));
}

Error finished_job(const Job& job) {
    return bad_input(fmt::format("job {} is {}: submit a new one for more work", job.id, name_of(job.state)));
}

/// The task that `id` names, if a command can still change it.
Result<Task> steerable_task(const JobWork& work, const std::string& id) {
    const Task* task = work.task(id);
    if (task == nullptr) {
        return bad_input(fmt::format("{0} is a job, and this takes a task: `loops show {0}` lists them", id));
    }
    if (is_finished(task->state)) {
        return misfit(*task, "it can no longer be changed; `loops add` makes new work");
    }
    return is_finished(work.job.state) ? Result<Task>(finished_job(work.job)) : *task;
}

Task ended_as(TaskState state, Task task, const std::string& reason) {
    task.state = state;
    task.phase = Phase::none;
    task.hold = TaskHold::none;
    task.why = {reason, ""};
    return task;
}

Task freed_task(const JobWork& work, Task task) {
    const bool waits = std::ranges::any_of(work.tasks, [&](const Task& other) {
        return other.parent == task.id ? !is_finished(other)
                                       : has(task.depends_on, other.id) &&
                                             !one_of(other.state, TaskState::done, TaskState::skipped);
    });
    task.state = waits ? TaskState::todo : TaskState::ready;
    task.phase = Phase::none;
    task.hold = TaskHold::none;
    task.why = {};
    task.strikes = task.conflict_count = task.rounds = task.runs = task.failed_checks = task.interruptions =
        0;
    task.at_job_cap = false;
    task.not_before = {};
    return task;
}

Job freed_job(Job job) {
    const bool unplanned = job.mode != Mode::pre && job.stage < Stage::working;
    if (job.hold == JobHold::goal) {
        // What the person mended may be enough, and `until` is cheaper than another repair.
        job.goal_checked.clear();
    }
    if (job.hold != JobHold::tasks) {
        job.strikes = job.repairs = 0;
        job.not_before = {};
    }
    job.state = unplanned && job.hold != JobHold::tasks ? JobState::triage : JobState::running;
    job.hold = JobHold::none;
    job.why = {};
    return job;
}

bool is_held_for(const Job& job, JobHold hold) { return job.state == JobState::blocked && job.hold == hold; }

bool is_held_for(const Task& task, TaskHold hold) {
    return task.state == TaskState::blocked && task.hold == hold;
}

/// A job that only its tasks held moves again with them, so that `loops wait` does not return early.
Steered with_their_job(const JobWork& work, std::vector<Task> tasks) {
    const bool frees_job = !tasks.empty() && is_held_for(work.job, JobHold::tasks);
    return {frees_job ? std::optional(freed_job(work.job)) : std::nullopt, std::move(tasks)};
}

/// Ends `root` in `state`, and cancels what cannot go on without it.
Result<Steered> end_with_followers(const JobWork& work, const std::string& root, TaskState state) {
    const auto first = steerable_task(work, root);
    if (!first) {
        return first.error();
    }
    std::vector<Task> ended;
    std::vector<const Task*> reached{work.task(root)};
    std::set<TaskId> seen{root};
    for (std::size_t i = 0; i < reached.size(); ++i) {
        const Task& task = *reached[i];
        if (task.phase == Phase::advancing) {
            return bad_input(
                fmt::format("the work of {} is landing at this moment: try again shortly", task.id));
        }
        ended.push_back(
            i == 0 ? ended_as(state, task, fmt::format("{} by a person", name_of(state)))
                   : ended_as(TaskState::cancelled, task, fmt::format("{} was {}", root, name_of(state))));
        const bool takes_dependents = ended.back().state == TaskState::cancelled;
        for (const Task& other : work.tasks) {
            const bool follows =
                other.parent == task.id || (takes_dependents && has(other.depends_on, task.id));
            if (follows && !is_finished(other) && seen.insert(other.id).second) {
                reached.push_back(&other);
            }
        }
    }
    return with_their_job(work, std::move(ended));
}

Result<Steered> retry_task(const JobWork& work, Task task) {
    if (task.state == TaskState::crashed || (task.not_before != Time{} && !needs_person(task))) {
        task.not_before = {};
        return with_their_job(work, {task});
    }
    if (task.state == TaskState::triage) {
        return misfit(task, fmt::format("give it a role with `loops assign {} ROLE`", task.id));
    }
    if (!one_of(task.state, TaskState::blocked, TaskState::gave_up)) {
        return misfit(task,
                      fmt::format("it has not stopped; `loops comment {} TEXT` leaves it guidance", task.id));
    }
    if (const Task* parent = work.task(task.parent); is_finished(task) && parent != nullptr &&
                                                     parent->state != TaskState::todo &&
                                                     !needs_person(*parent)) {
        return bad_input(fmt::format(
            "{0} gave up, and its parent has gone on without it: see `loops show {1}`", task.id, parent->id));
    }
    return with_their_job(work, {freed_task(work, std::move(task))});
}

Result<Steered> retry_job(const JobWork& work) {
    const Job& job = work.job;
    if (is_finished(job.state)) {
        return finished_job(job);
    }
    if (is_held_for(job, JobHold::plan_approval) || is_held_for(job, JobHold::protected_paths)) {
        return misfit(job, fmt::format("it waits for `loops approve {}`", job.id));
    }
    if (job.state == JobState::blocked && job.hold != JobHold::tasks) {
        return Steered{freed_job(job), {}};
    }
    std::vector<Task> freed;
    for (const Task& task : work.tasks) {
        if (needs_person(task) && task.state != TaskState::triage) {
            freed.push_back(freed_task(work, task));
        }
    }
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
    return misfit(job,
                  fmt::format("nothing in it has stopped; `loops show {}` says what it is doing", job.id));
}

} // namespace

Result<Steered> cancel(const JobWork& work, const std::string& id) {
    if (id != work.job.id) {
        return end_with_followers(work, id, TaskState::cancelled);
    }
    if (is_finished(work.job.state)) {
        return misfit(work.job, "there is nothing left to cancel");
    }
    Job job = work.job;
    job.state = JobState::cancelled;
    job.hold = JobHold::none;
    job.why = {"cancelled by a person", ""};
    Steered steered{job, {}};
    for (const Task& task : work.tasks) {
        if (!is_finished(task)) {
            steered.tasks.push_back(ended_as(TaskState::cancelled, task, "its job was cancelled"));
        }
    }
    return steered;
}

Result<Steered> skip(const JobWork& work, const std::string& id) {
    return end_with_followers(work, id, TaskState::skipped);
}

Result<Steered> retry(const JobWork& work, const std::string& id) {
    if (id == work.job.id) {
        return retry_job(work);
    }
    const auto task = steerable_task(work, id);
    return task ? retry_task(work, *task) : task.error();
}

Result<Steered> assign(const JobWork& work, const std::string& id, const std::string& role) {
    auto task = steerable_task(work, id);
    if (!task) {
        return task.error();
    }
    if (task->state == TaskState::running) {
        return misfit(*task, "wait until it stops, or cancel it");
    }
    task->role = role;
    if (task->state != TaskState::triage) {
        return Steered{std::nullopt, {*task}};
    }
    task->state = TaskState::todo;
    task->why = {};
    return with_their_job(work, {*task});
}

Result<Steered> approve(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id) {
        return bad_input(
            fmt::format("{} is a task: approval is for its job, `loops approve {}`", id, job.id));
    }
    if (is_held_for(job, JobHold::plan_approval)) {
        job.plan_approved = true;
    } else if (is_held_for(job, JobHold::protected_paths)) {
        job.approved = job.tip;
    } else {
        return misfit(job, fmt::format("it waits for no approval; see `loops show {}`", job.id));
    }
    job.state = JobState::running;
    job.hold = JobHold::none;
    job.why = {};
    return Steered{job, {}};
}

Steered after_comment(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id || job.mode == Mode::pre || !is_held_for(job, JobHold::plan_approval)) {
        return {};
    }
    job.stage = Stage::planning;
    return {freed_job(job), {}};
}

Result<Steered> sync(const JobWork& work, const std::string& id, std::optional<Task> feedback,
                     const Config& config) {
    Job job = work.job;
    if (id != job.id) {
        return bad_input(fmt::format("{} is a task: this takes its job, {}", id, job.id));
    }
    if (job.state == JobState::cancelled) {
        return finished_job(job);
    }
    if (!one_of(job.state, JobState::done, JobState::blocked) || job.stage < Stage::working ||
        !job.plan_approved) {
        return misfit(
            job,
            fmt::format(
                "only a job that has done its work, or stopped in it, can be synced; see `loops show {}`",
                job.id));
    }
    if (job.repo.empty() && !feedback) {
        return bad_input(fmt::format("{} has no `repo` to sync with", job.id));
    }
    job = freed_job(job);
    job.stage = job.repo.empty() ? Stage::working : Stage::syncing;
    job.archived = false;
    Steered steered{job, {}};
    if (feedback) {
        feedback->job = job.id;
        feedback->origin = Origin::review;
        feedback->title = "Review feedback: " + one_line(feedback->body, 60);
        feedback->role = mending_role(work, config);
        feedback->priority = job.priority;
        steered.tasks.push_back(std::move(*feedback));
    }
    return steered;
}

Result<Steered> archive(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id || !is_finished(job.state)) {
        return bad_input(fmt::format("{} is not a finished job; `loops cancel {}` ends one", id, job.id));
    }
    job.archived = true;
    return Steered{job, {}};
}

Result<Steered> set_cap(const JobWork& work, const std::string& id, const Cap& cap, Usd spent_usd,
                        std::int64_t spent_tokens) {
    if (is_finished(work.job.state)) {
        return finished_job(work.job);
    }
    if ((cap.usd && *cap.usd <= spent_usd) || (cap.tokens && *cap.tokens <= spent_tokens)) {
        return bad_input(
            fmt::format("{} has used {} already: the figure is the new total, so give a higher one", id,
                        cap.usd ? usd_text(spent_usd) : fmt::format("{} tokens", spent_tokens)));
    }
    const auto capped = [&](auto card) {
        card.cap.usd = cap.usd ? cap.usd : card.cap.usd;
        card.cap.tokens = cap.tokens ? cap.tokens : card.cap.tokens;
        return card;
    };
    if (id != work.job.id) {
        const auto task = steerable_task(work, id);
        if (!task) {
            return task.error();
        }
        return is_held_for(*task, TaskHold::budget) ? with_their_job(work, {capped(freed_task(work, *task))})
                                                    : Steered{std::nullopt, {capped(*task)}};
    }
    std::vector<Task> freed;
    for (const Task& task : work.tasks) {
        if (is_held_for(task, TaskHold::budget)) {
            freed.push_back(freed_task(work, task));
        }
    }
    Steered steered = with_their_job(work, std::move(freed));
    steered.job =
        capped(is_held_for(work.job, JobHold::budget) ? freed_job(work.job) : steered.job.value_or(work.job));
    return steered;
}

Steered after_allow(const JobWork& work, const Strings& ids) {
    std::vector<Task> freed;
    for (const Task& task : work.tasks) {
        if (is_held_for(task, TaskHold::host) && has(ids, task.id)) {
            freed.push_back(freed_task(work, task));
        }
    }
    Steered steered = with_their_job(work, std::move(freed));
    const Job& job = work.job;
    if (has(ids, job.id) && (is_held_for(job, JobHold::base_check) || is_held_for(job, JobHold::goal))) {
        steered.job = freed_job(job);
    }
    return steered;
}

} // namespace loops::policy
