// Steering: a person's answer to a job's plan, or to its work.

#include "policy/schedule/task_flow.h"
#include "policy/steering/parts.h"

namespace loops::policy {

Steered approve(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id) {
        throw bad_input(fmt::format("{} is a task: approval is for its job, `loops approve {}`", id, job.id));
    }
    if (is_held_for(job, HoldKind::plan_approval)) {
        job.review.plan_approved = true;
    } else if (is_held_for(job, HoldKind::protected_paths)) {
        job.review.approved = job.branch.tip;
    } else {
        throw misfit(job, fmt::format("it waits for no approval; see `loops show {}`", job.id));
    }
    return Steered{moved(job, JobState::running), {}};
}

Steered after_comment(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id || job.mode == Mode::pre || !is_held_for(job, HoldKind::plan_approval)) {
        return {};
    }
    job.stage = Stage::planning;
    return {freed_job(job), {}};
}

Steered sync(const JobWork& work, const std::string& id, std::optional<Task> feedback, const Config& config) {
    Job job = work.job;
    if (id != job.id) {
        throw bad_input(fmt::format("{} is a task: this takes its job, {}", id, job.id));
    }
    if (job.state == JobState::cancelled) {
        throw finished_job(job);
    }
    if (!may_sync(job)) {
        throw misfit(
            job,
            fmt::format(
                "only a job that has done its work, or stopped in it, can be synced; see `loops show {}`",
                job.id));
    }
    if (job.repo.empty() && !feedback) {
        throw bad_input(fmt::format("{} has no `repo` to sync with", job.id));
    }
    job.review.reopened = job.state == JobState::done ? job.branch.tip : job.review.reopened;
    job = freed_job(job);
    job.stage = job.repo.empty() ? Stage::working : Stage::syncing;
    job.review.archived = job.review.unchanged = false;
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

} // namespace loops::policy
