// Steering: a person's answer to a job's plan, or to its work.

#include "policy/schedule/task_flow.h"
#include "policy/steering/actions.h"
#include "policy/steering/parts.h"

namespace loops::policy {

namespace {

Job with_checks_approved(Job job) {
    for (Declaration& declaration : job.gate.declarations) {
        declaration.approved = declaration.approved || declaration.finding.has_value();
    }
    if (may_accept_tip(job)) {
        JobGate& gate = job.gate;
        gate.declarations.push_back(
            {.files = gate.audit.files, .finding = gate.audit.finding, .approved = true});
        gate.reference = {job.branch.tip};
        gate.verify.held_to = gate.until.held_to = 0;
        return freed_job(std::move(job));
    }
    if (job.state != JobState::done) {
        return job; // What stopped it is still to be mended.
    }
    // It is published again, so that its summary and its pull request say so.
    job.review.reopened = job.branch.tip;
    return moved(std::move(job), JobState::running);
}

} // namespace

Steered approve(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id) {
        throw bad_input(fmt::format("{} is a task: approval is for its job, `loops approve {}`", id, job.id));
    }
    if (is_held_for(job, HoldKind::plan_approval)) {
        job.review.plan_approved = true;
    } else if (is_held_for(job, HoldKind::protected_paths)) {
        job.review.approved = job.branch.tip;
    } else if (may_approve_checks(job)) {
        return Steered{with_checks_approved(std::move(job)), {}};
    } else if (job.gate.awaits_approval() && !is_finished(job.state)) {
        throw misfit(
            job,
            fmt::format("its changed checks can be approved once it has stopped: `loops wait {}`", job.id));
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
    job.forge.request.is_in_round = false;
    job.forge.is_watched = job.forge.request.is_open() || job.forge.issue.number != 0;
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
