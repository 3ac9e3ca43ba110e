#include "policy/job/job_outcome.h"

#include "policy/attempt/left_out.h"
#include "policy/schedule/new_tasks.h"
#include "policy/schedule/task_flow.h"
#include "policy/spend/budget.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::policy {
namespace {

/// The job, if it is still at the stage that an effect was started for.
const JobWork* job_at(const Facts& facts, const JobId& id, Stage stage) {
    const JobWork* work = facts.job(id);
    return work != nullptr && work->job.stage == stage && work->job.state != JobState::blocked ? work
                                                                                               : nullptr;
}

/// Tries again after a back-off if that may help, until the strikes run out.
Job after_failure(Job job, JobHold hold, const std::string& reason, bool may_pass, const Settings& settings,
                  Time now) {
    const bool is_remote_fault = may_pass && hold != JobHold::planning;
    if (!may_pass || ++job.strikes >= settings.max_strikes) {
        Explanation why{reason, command_for("retry", job.id), is_remote_fault};
        return blocked(std::move(job), hold, std::move(why));
    }
    job.why = {reason + " (it will be tried again)", "", is_remote_fault};
    job.not_before = retry_time(job.strikes, settings, now);
    return job;
}

Job after_planning_failure(const Facts& facts, Job job, const Error& error) {
    const Settings& settings = facts.config.settings;
    if (error.kind() == ErrorKind::unavailable) {
        job.why = {error.message()};
        job.not_before = retry_time(1, settings, facts.now);
        return job;
    }
    if (error.kind() == ErrorKind::bad_input) {
        const Usd doubled = std::ceil(2 * std::max(job_cap(job, facts.config).usd.value_or(0), 0.5));
        return blocked(job, JobHold::budget,
                       {error.message(), fmt::format("loops budget {} {}", job.id, doubled)});
    }
    return after_failure(job, JobHold::planning, "planning failed: " + error.message(),
                         error.kind() != ErrorKind::refused, settings, facts.now);
}

/// The agents' own words for why a job needed no change.
std::string reasons_for_no_change(const JobWork& work) {
    Strings reasons;
    for (const Task& task : work.tasks) {
        if (task.state == TaskState::done && !trim(task.summary).empty()) {
            reasons.push_back(one_line(task.summary, 400));
        }
    }
    return one_line(join(reasons, " · "), 1000);
}

Task merge_task(const Facts& facts, const JobWork& work, const Incoming& incoming) {
    return {.id = facts.new_id(),
            .job = work.job.id,
            .origin = Origin::merge,
            .title = incoming.title,
            .body =
                "Commits from outside this job have been merged into the workspace, and the merge conflicts "
                "or fails the check. Mend it so that the work of both sides survives. Add nothing else.",
            .role = mending_role(work, facts.config),
            .priority = work.job.priority,
            .work = incoming.commit,
            .incoming = incoming.commit,
            .moves_base = incoming.is_base};
}

/// What fetching and syncing share. Gives the job to go on with, unless it is elsewhere or the fetch failed.
std::optional<Job> take_in(const Facts& facts, const JobWork* work, const Result<Fetched>& fetched,
                           Changes& changes) {
    if (work == nullptr) {
        return std::nullopt;
    }
    if (!fetched) {
        const ErrorKind kind = fetched.error().kind();
        Job job = after_failure(work->job, JobHold::fetch, fetched.error().message(),
                                kind == ErrorKind::unavailable, facts.config.settings, facts.now);
        // A fault of the spec itself would only come again.
        job.why.command = kind == ErrorKind::bad_input ? command_for("cancel", job.id) : job.why.command;
        changes.save(job);
        return std::nullopt;
    }
    for (const Incoming& incoming : fetched->incoming) {
        for (const Task& older : work->tasks) {
            if (needs_person(older) && older.origin == Origin::merge &&
                older.moves_base == incoming.is_base && older.incoming != incoming.commit) {
                changes.save(moved(older, TaskState::cancelled, {"a newer merge replaced it"}));
            }
        }
        if (std::ranges::none_of(work->tasks, [&](const Task& task) {
                return !is_finished(task) && task.incoming == incoming.commit;
            })) {
            changes.save(merge_task(facts, *work, incoming));
        }
    }
    Job job = moved(work->job, work->job.state);
    job.base_branch = fetched->base_branch;
    job.stacked = fetched->stacked;
    job.base = fetched->base;
    job.pushed = fetched->pushed;
    return job;
}

} // namespace

Changes after_sync(const Facts& facts, const JobId& id, const Result<Fetched>& fetched) {
    Changes changes;
    if (auto job = take_in(facts, job_at(facts, id, Stage::syncing), fetched, changes)) {
        job->stage = Stage::working;
        job->tip = fetched->rewritten ? job->base : job->tip;
        changes.save(*job);
    }
    return changes;
}

Changes after_fetch(const Facts& facts, const JobId& id, const Result<Fetched>& fetched) {
    Changes changes;
    const auto opened = take_in(facts, job_at(facts, id, Stage::fetching), fetched, changes);
    if (!opened) {
        return changes;
    }
    Job job = *opened;
    job.tip = job.base;
    job.notes = fetched->notes;
    job.stage = Stage::checking_base;
    const JobOptions options = facts.config.options_for(job);
    const bool has_check = !command_in(options.setup).empty() || !command_in(options.verify).empty();
    changes.save(has_check ? job : past_base_check(job));
    return changes;
}

Job past_base_check(Job job) {
    job.stage = job.mode == Mode::pre ? Stage::working : Stage::planning;
    return moved(job, job.stage == Stage::planning ? JobState::triage : JobState::running);
}

Changes after_planning(const Facts& facts, const JobId& id, const Result<std::vector<TaskSpec>>& plan) {
    Changes changes;
    const JobWork* work = job_at(facts, id, Stage::planning);
    if (work == nullptr) {
        return changes;
    }
    if (!plan) {
        changes.save(after_planning_failure(facts, work->job, plan.error()));
        return changes;
    }
    Job job = moved(work->job, JobState::running);
    job.stage = Stage::working;
    changes.save(job, "planned as " + count_of(plan->size(), "task"));
    cancel_earlier_plan(*work, changes);
    for (Task& task : make_tasks(*plan, job, nullptr, Origin::planner, facts.config, facts.new_id)) {
        changes.save(std::move(task));
    }
    return changes;
}

Job published(const JobWork& work, const Rest& rest, const Publication& publication, const Settings& settings,
              Time now) {
    Job job = work.job;
    job.left_out = left_out_paths(work);
    job.pushed = publication.pushed ? job.tip : job.pushed;
    if (!publication.pull_request_url.empty()) {
        job.pull_request_url = publication.pull_request_url;
    }
    std::string obstacle = publication.failure ? publication.failure->message() : "";
    if (!publication.protected_paths.empty()) {
        obstacle =
            (rest.hold == JobHold::none ? "the push waits for approval, because protected paths changed: "
                                        : "it is not pushed yet, because protected paths changed: ") +
            one_line(join(publication.protected_paths, ", "));
    }
    if (rest.hold != JobHold::none) {
        // So that a retry runs `until` again before it adds another repair.
        job.goal_checked = rest.hold == JobHold::goal ? "" : job.goal_checked;
        return blocked(job, rest.hold,
                       {rest.why.reason + (obstacle.empty() ? "" : "; also, " + obstacle), rest.why.command});
    }
    if (!publication.protected_paths.empty()) {
        return blocked(job, JobHold::protected_paths, {obstacle, command_for("approve", job.id)});
    }
    if (contains(obstacle, "fetch first") || contains(obstacle, "non-fast-forward")) {
        return blocked(job, JobHold::push, {obstacle, command_for("sync", job.id)});
    }
    if (publication.failure) {
        return after_failure(job, JobHold::push, obstacle,
                             publication.failure->kind() == ErrorKind::unavailable, settings, now);
    }
    job.unchanged = publication.unchanged;
    // If it was merged before it was reopened, a job that comes after it still needs the newer work.
    job.merged = job.merged && job.tip == job.reopened;
    return moved(job, JobState::done, {job.unchanged ? reasons_for_no_change(work) : ""});
}

Changes after_publishing(const Facts& facts, const JobId& id, const CommitId& tip, JobHold expected,
                         const Publication& publication) {
    Changes changes;
    const JobWork* work = job_at(facts, id, Stage::working);
    const auto rest = work == nullptr ? std::nullopt : resting_point(*work, facts.config);
    if (rest && rest->hold == expected && work->job.tip == tip) {
        changes.save(published(*work, *rest, publication, facts.config.settings, facts.now));
    }
    return changes;
}

} // namespace loops::policy
