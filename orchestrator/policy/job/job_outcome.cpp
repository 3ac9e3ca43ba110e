#include "policy/job/job_outcome.h"

#include "policy/attempt/outcome.h"
#include "policy/job/service_rules.h"
#include "policy/schedule/new_tasks.h"
#include "policy/schedule/task_flow.h"
#include "policy/spend/budget.h"

#include <cmath>

namespace loops::policy {
namespace {

/// The job, if it is still at the stage that an effect was started for.
const JobWork* job_at(const Facts& facts, const JobId& id, Stage stage) {
    const JobWork* work = facts.job(id);
    return work != nullptr && work->job.stage == stage && work->job.state != JobState::blocked ? work
                                                                                               : nullptr;
}

/// Tries the step again after a back-off, until its count in `tries` reaches `max_strikes`.
Job tried_again(Job job, int JobTries::* tries, const Hold& failure, const Settings& settings, Time now) {
    const int failures = ++(job.tries.*tries);
    if (failures >= settings.max_strikes) {
        return blocked(std::move(job), failure);
    }
    job.why = holds::to_be_retried(failure);
    job.not_before = retry_time(failures, settings, now);
    return job;
}

/// A fetch or a push is tried again only if the server's fault can pass.
Job after_remote_failure(const Job& job, HoldKind kind, const Error& error, const Settings& settings,
                         Time now) {
    Hold failure = holds::failure(kind, job.id, error.message());
    if (error.can_pass()) {
        failure.is_fault = true;
        return tried_again(job, kind == HoldKind::fetch ? &JobTries::fetches : &JobTries::pushes, failure,
                           settings, now);
    }
    if (error.kind() == ErrorKind::stale) {
        failure.remedy.kind = ActionKind::sync;
    } else if (kind == HoldKind::fetch && error.kind() == ErrorKind::bad_input) {
        failure.remedy.kind = ActionKind::cancel; // A fault of the spec itself would only come again.
    }
    return blocked(job, failure);
}

Job after_planning_failure(const Facts& facts, Job job, const Error& error) {
    const Settings& settings = facts.config.settings;
    if (error.can_pass()) {
        job.why = {error.message()};
        job.not_before = retry_time(1, settings, facts.now);
        return job;
    }
    if (error.kind() == ErrorKind::capped) {
        const Usd doubled = std::ceil(2 * std::max(job_cap(job, facts.config).usd.value_or(0), 0.5));
        return blocked(job, holds::budget(job.id, error.message(), ActionKind::budget, doubled));
    }
    const Hold failure = holds::failure(HoldKind::planning, job.id, "planning failed: " + error.message());
    return error.kind() == ErrorKind::refused
               ? blocked(job, failure)
               : tried_again(job, &JobTries::plans, failure, settings, facts.now);
}

/// The agents' own words for why a job needed no change.
std::string reasons_for_no_change(const JobWork& work) {
    Strings reasons;
    for (const Task& task : work.tasks) {
        if (task.state() == TaskState::done && !trim(task.report.summary).empty()) {
            reasons.push_back(one_line(task.report.summary, 400));
        }
    }
    return one_line(join(reasons, " · "), 1000);
}

Task merge_task(const Facts& facts, const JobWork& work, const WantedMerge& merge) {
    return {.id = TaskId(facts.new_id()),
            .job = work.job.id,
            .origin = Origin::merge,
            .title = merge.title,
            .body =
                "Commits from outside this job have been merged into the workspace, and the merge conflicts "
                "or fails the check. Mend it so that the work of both sides survives. Add nothing else.",
            .role = mending_role(work, facts.config),
            .priority = work.job.priority,
            .work = {.head = merge.incoming.commit, .incoming = merge.incoming}};
}

/// What fetching and syncing share. Gives the job to go on with, unless it is elsewhere or the fetch failed.
std::optional<Job> take_in(const Facts& facts, const JobWork* work, const Result<Fetched>& fetched,
                           Changes& changes) {
    if (work == nullptr) {
        return std::nullopt;
    }
    if (!fetched) {
        changes.save(after_remote_failure(work->job, HoldKind::fetch, fetched.error(), facts.config.settings,
                                          facts.now));
        return std::nullopt;
    }
    for (const WantedMerge& merge : fetched->merges) {
        bool is_under_way = false;
        for (const Task& older : work->tasks) {
            const std::optional<Incoming>& known = older.work.incoming;
            if (known && known->commit == merge.incoming.commit) {
                is_under_way = is_under_way || !is_finished(older);
            } else if (known && known->is_base == merge.incoming.is_base && needs_person(older)) {
                changes.save(moved(older, phase::Cancelled{}, {"a newer merge replaced it"}));
            }
        }
        if (!is_under_way) {
            changes.save(merge_task(facts, *work, merge));
        }
    }
    Job job = moved(work->job, work->job.state);
    job.branch.base_name = fetched->base_branch;
    job.branch.stacked = fetched->stacked;
    job.branch.base = fetched->base;
    job.branch.pushed = fetched->pushed;
    job.compose_commit = fetched->compose_commit;
    job.compose_services = fetched->compose_services;
    return job;
}

} // namespace

Changes after_sync(const Facts& facts, const JobId& id, const Result<Fetched>& fetched) {
    Changes changes;
    if (auto job = take_in(facts, job_at(facts, id, Stage::syncing), fetched, changes)) {
        job->stage = Stage::working;
        if (fetched->rewritten) {
            job->branch.tip = job->branch.base;
            job->gate.reference = {job->branch.base};
        }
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
    job.branch.tip = job.branch.base;
    job.gate.reference = fetched->reference.value_or(Reference{job.branch.base});
    std::erase_if(job.gate.declarations, [](const Declaration& each) { return each.is_inherited; });
    std::ranges::copy(fetched->declarations, std::back_inserter(job.gate.declarations));
    job.review.notes = fetched->notes;
    job.stage = Stage::checking_base;
    const JobOptions options = facts.config.options_for(job);
    // Services that do not start are to show before a plan is paid for.
    const bool has_check =
        !command_in(options.setup).empty() || !command_in(options.verify).empty() || names_services(options);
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

Job published(const JobWork& work, const Hold& rest, const Publication& publication, const Settings& settings,
              Time now) {
    Job job = work.job;
    job.review.left_out = left_out_paths(work);
    job.review.size = publication.size;
    job.branch.pushed = publication.pushed ? job.branch.tip : job.branch.pushed;
    JobRequest& request = job.forge.request;
    lay_over(request.description, publication.description);
    if (!publication.pull_request_url.empty()) {
        job.review.pull_request_url = publication.pull_request_url;
        job.forge.is_watched = true;
        // A round that has stopped for a person is still what the request waits for.
        request.state =
            rest.kind == HoldKind::none || !request.is_open() ? RequestState::open : request.state;
        request.is_in_round = request.is_in_round && rest.kind != HoldKind::none;
        request.number = publication.request_number;
        request.base = job.branch.base_name;
    }
    job.branch.obstacle = publication.failure ? publication.failure->message() : "";
    if (!publication.protected_paths.empty()) {
        job.branch.obstacle =
            holds::protected_changes(publication.protected_paths, rest.kind == HoldKind::none);
    }
    if (rest.kind != HoldKind::none) {
        // Forgetting the check makes a retry run `until` again before it adds another repair.
        job.goal.checked = rest.kind == HoldKind::goal ? "" : job.goal.checked;
        return blocked(job, holds::with_obstacle(rest, job));
    }
    if (!publication.protected_paths.empty()) {
        return blocked(job, {job.branch.obstacle, {ActionKind::approve, job.id}, HoldKind::protected_paths});
    }
    if (publication.failure) {
        return after_remote_failure(job, HoldKind::push, *publication.failure, settings, now);
    }
    job.review.unchanged = publication.unchanged;
    // If it was merged before it was reopened, a job that comes after it still needs the newer work.
    job.review.merged = job.review.merged && job.branch.tip == job.review.reopened;
    return moved(job, JobState::done, {job.review.unchanged ? reasons_for_no_change(work) : ""});
}

Changes after_publishing(const Facts& facts, const JobId& id, const CommitId& tip, HoldKind expected,
                         const Publication& publication) {
    Changes changes;
    const JobWork* work = job_at(facts, id, Stage::working);
    const auto rest = work == nullptr ? std::nullopt : resting_point(*work, facts.config);
    if (rest && rest->kind == expected && work->job.branch.tip == tip) {
        changes.save(published(*work, *rest, publication, facts.config.settings, facts.now));
    }
    return changes;
}

} // namespace loops::policy
