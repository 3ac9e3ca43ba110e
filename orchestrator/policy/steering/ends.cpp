// Steering: the commands that end cards.

#include "policy/steering/parts.h"

#include <set>

namespace loops::policy {
namespace {

Error is_landing(const Task& task) {
    return bad_input(fmt::format("the work of {} is landing at this moment: try again shortly", task.id));
}

/// Ends `root` in `state`, and cancels what cannot go on without it.
Steered end_with_followers(const JobWork& work, const std::string& root, const Phase& ending) {
    const TaskState state = state_of(ending);
    std::vector<Task> ended;
    std::vector<const Task*> reached{&steerable_task(work, root)};
    std::set<TaskId> seen{reached.front()->id};
    for (std::size_t i = 0; i < reached.size(); ++i) {
        const Task& task = *reached[i];
        if (task.step() == Step::advancing) {
            throw is_landing(task);
        }
        ended.push_back(
            i == 0 ? moved(task, ending, {fmt::format("{} by a person", name_of(state))})
                   : moved(task, phase::Cancelled{}, {fmt::format("{} was {}", root, name_of(state))}));
        const bool takes_dependents = ended.back().state() == TaskState::cancelled;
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

/// The work for which it was once done still stands, so only what it was reopened for is given up.
Job done_as_before(Job job) {
    job = moved(std::move(job), JobState::done);
    job.stage = Stage::working;
    job.why = {"a person cancelled the further work"};
    if (job.repo.empty()) {
        return job;
    }
    job.review.unchanged = job.branch.pushed.empty() && job.branch.tip == job.branch.base;
    job.review.merged = job.review.merged && job.branch.tip == job.review.reopened;
    if (!one_of(job.branch.tip, job.review.reopened, job.branch.pushed, job.branch.base)) {
        job.why = {job.why.reason + "; what had landed of it is not pushed", {ActionKind::sync, job.id}};
    }
    return job;
}

Steered cancel_job(const JobWork& work) {
    if (is_finished(work.job.state)) {
        throw misfit(work.job, "there is nothing left to cancel");
    }
    const bool was_done = !work.job.review.reopened.empty();
    Steered steered;
    for (const Task& task : work.tasks) {
        // Its branch may have moved already, and must match its tip if it is reopened again. A reason
        // on the card means that the move fails, and that waiting would not help.
        if (was_done && task.step() == Step::advancing && task.why.reason.empty()) {
            throw is_landing(task);
        }
        if (!is_finished(task)) {
            steered.tasks.push_back(moved(task, phase::Cancelled{}, {"its job was cancelled"}));
        }
    }
    steered.job =
        was_done ? done_as_before(work.job) : moved(work.job, JobState::cancelled, {"cancelled by a person"});
    return steered;
}

} // namespace

Steered cancel(const JobWork& work, const std::string& id) {
    return id == work.job.id ? cancel_job(work) : end_with_followers(work, id, phase::Cancelled{});
}

Steered skip(const JobWork& work, const std::string& id) {
    return end_with_followers(work, id, phase::Skipped{});
}

Steered archive(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id || !is_finished(job.state)) {
        throw bad_input(fmt::format("{} is not a finished job; `loops cancel {}` ends one", id, job.id));
    }
    job.review.archived = true;
    return Steered{job, {}};
}

Steered unarchive(const JobWork& work, const std::string& id) {
    Job job = work.job;
    if (id != job.id || job.state != JobState::done) {
        throw bad_input(fmt::format("{} is not a job that is done, so it has no place in the inbox", id));
    }
    job.review.archived = false;
    job.forge.is_watched = job.forge.request.is_open();
    return Steered{job, {}};
}

} // namespace loops::policy
