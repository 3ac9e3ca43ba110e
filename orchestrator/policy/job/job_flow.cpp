#include "policy/job/job_flow.h"

#include "policy/gate/probe_outcome.h"
#include "policy/gate/tip_audit.h"
#include "policy/job/goal_loop.h"
#include "policy/schedule/model_choice.h"
#include "policy/schedule/task_flow.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

bool all_finished(const JobWork& work) {
    return std::ranges::all_of(work.tasks, [](const Task& task) { return is_finished(task); });
}

/// Asks for one of the job's own effects, and shows on its card why the last try failed.
void want_effect(JobTurn& turn, EffectKind kind) {
    const Job& job = turn.work.job;
    if (const auto cause = lasting_fault_of(turn.seen, job.id)) {
        turn.decision.changes.save(blocked_by_fault(job, *cause));
        return;
    }
    turn.decision.effects.push_back({kind, job.id});
    explain(job,
            turn.seen.slow_remotes.contains(job.id) ? holds::slow_remote(job) : fault_of(turn.seen, job.id),
            turn.decision);
}

/// A job has one live check of each kind at most, but a probe for each question.
void want_check(JobTurn& turn, SlotRequest request) {
    const Job& job = turn.work.job;
    const auto& attempts = turn.facts.work.attempts;
    const auto live = std::ranges::find_if(attempts, [&](const Attempt& attempt) {
        return attempt.is_live() && attempt.job == job.id && attempt.task.empty() &&
               attempt.kind == request.kind &&
               (!attempt.probe || !request.probe || attempt.probe->question == request.probe->question);
    });
    if (live == attempts.end()) {
        request.work = &turn.work;
        turn.requests.push_back(std::move(request));
    } else if (!request.is_silent) {
        explain(job, fault_of(turn.seen, live->id), turn.decision);
    }
}

void open_when_free(JobTurn& turn) {
    for (const JobId& id : turn.work.job.after) {
        if (const JobWork* earlier = turn.facts.job(id)) {
            turn.awaited_job = &earlier->job;
            explain(turn.work.job, holds::earlier_job(earlier->job), turn.decision);
            return;
        }
    }
    want_effect(turn, EffectKind::open_job);
}

void plan_when_free(JobTurn& turn) {
    // A plan that is under way is being paid for, so no pause cuts it short.
    if (const auto hold = planning_hold(turn.facts, turn.work.job.tries.plans > 0);
        hold && !turn.seen.being_planned.contains(turn.work.job.id)) {
        explain(turn.work.job, *hold, turn.decision);
    } else {
        want_effect(turn, EffectKind::plan);
    }
}

Task repair_task(const JobTurn& turn) {
    const Job& job = turn.work.job;
    return {.id = TaskId(turn.facts.new_id()),
            .job = job.id,
            .origin = Origin::repair,
            .title = fmt::format("Make the goal check pass (repair {})", job.goal.repairs + 1),
            .body = "Every planned task has finished, but the job's goal check still fails:\n\n    " +
                    replace_all(command_in(turn.options.until), "\n", "\n    ") +
                    "\n\nFind the cause and mend it. Do not weaken the check or the tests that it runs.",
            .role = mending_role(turn.work, turn.facts.config),
            .priority = job.priority};
}

bool has_met_goal(const Job& job, const JobOptions& options) {
    return command_in(options.until).empty() || (job.goal.checked == job.branch.tip && job.goal.met);
}

void audit_tip(JobTurn& turn) {
    Job job = turn.work.job;
    if (job.gate.owes_cold_run && job.gate.state != TipState::refused) {
        want_check(turn, {.kind = AttemptKind::verify, .is_silent = job.gate.state != TipState::settled});
    }
    if (job.gate.state == TipState::owed) {
        want_effect(turn, EffectKind::audit);
    } else if (job.gate.state == TipState::probing) {
        for (bool is_later = false; const Probe& probe : next_probes(job.gate.audit)) {
            want_check(turn, {.kind = AttemptKind::probe,
                              .probe = probe,
                              .is_speculative = is_later,
                              .is_silent = is_later});
            is_later = true;
        }
    } else if (job.gate.state == TipState::refused) {
        turn.decision.changes.save(gate_repair(turn.facts, turn.work), "the gate refused the job's tip");
        turn.decision.changes.save(under_repair(std::move(job)));
    }
}

/// What follows when no task is left, or a lead says that none is.
void close_out(JobTurn& turn) {
    Job job = turn.work.job;
    if (has_met_goal(job, turn.options)) {
        audit_tip(turn);
    } else if (job.goal.checked != job.branch.tip) {
        want_check(turn, {.kind = AttemptKind::goal_check});
    } else {
        turn.decision.changes.save(repair_task(turn), "`until` fails");
        ++job.goal.repairs;
        turn.decision.changes.save(job);
    }
}

void work_on(JobTurn& turn) {
    Job job = turn.work.job;
    Changes& changes = turn.decision.changes;
    if (!job.review.plan_approved) {
        job.review.plan_approved = !turn.options.approve_plan.value_or(false);
        changes.save(job.review.plan_approved ? job : blocked(job, holds::plan_approval(job, false)));
        return;
    }
    const auto cancelled = [](const Task& task) { return task.state() == TaskState::cancelled; };
    if (std::ranges::all_of(turn.work.tasks, cancelled)) {
        changes.save(moved(job, JobState::cancelled), "all of its tasks were cancelled");
        return;
    }
    advance_tasks(turn);
    if (!changes.jobs.empty() || !changes.tasks.empty()) {
        return; // A card gets one change in each pass, and the job is judged by its tasks as they come to
                // rest.
    }
    // These spare a busy job the search through all of its tasks.
    const std::set<const Task*>& awake = turn.tasks.awake();
    const bool is_busy = std::ranges::find(awake, TaskState::running, &Task::state) != awake.end();
    const bool is_proving = std::ranges::find(awake, Step::proving, &Task::step) != awake.end();
    if (!is_busy && resting_point(turn.work, turn.facts.config)) {
        want_effect(turn, EffectKind::publish);
    } else if (is_busy ? is_proving && awaits_proof(turn.work, turn.options) : all_finished(turn.work)) {
        close_out(turn);
    } else {
        explain(job, {}, turn.decision);
    }
}

/// A job that waits for its tasks goes on by itself as soon as one of them can.
void watch_blocked(JobTurn& turn) {
    const Job& job = turn.work.job;
    const auto rest = resting_point(turn.work, turn.facts.config);
    if (!rest || rest->kind != HoldKind::tasks) {
        turn.decision.changes.save(moved(job, JobState::running));
    } else {
        explain(job, holds::with_obstacle(*rest, job), turn.decision);
    }
    explain_waiting_tasks(turn);
}

void hold_tasks_with_job(JobTurn& turn) {
    if (!turn.decision.changes.empty()) {
        return; // They may have just been moved, and a card gets one change at a time.
    }
    const Job& job = turn.work.job;
    const Hold why = job.why.reason.empty() ? Hold{} : holds::held_job(job);
    for (const Task& task : turn.work.tasks) {
        if (task.state() == TaskState::todo ||
            (job.state == JobState::blocked && !is_finished(task) && task.why.reason.empty())) {
            explain(task, why, turn.decision);
        }
    }
}

/// The steps before any task may start. False once the job is past them.
bool prepare_job(JobTurn& turn) {
    const Job& job = turn.work.job;

    if (job.stage == Stage::fetching) {
        open_when_free(turn);
    } else if (job.stage == Stage::syncing) {
        want_effect(turn, EffectKind::sync_job);
    } else if (job.stage == Stage::checking_base) {
        want_check(turn, {.kind = AttemptKind::base_check});
    } else if (!command_in(turn.options.until).empty() && job.goal.checked.empty()) {
        want_check(turn, {.kind = AttemptKind::goal_check});
    } else if (job.stage == Stage::planning && job.mode == Mode::loop) {
        begin_loop(turn.facts, turn.work, turn.decision.changes);
    } else if (job.stage == Stage::planning) {
        plan_when_free(turn);
    } else {
        return false;
    }
    return true;
}

} // namespace

void advance_job(JobTurn& turn) {
    const Job& job = turn.work.job;
    if (job.why.kind == HoldKind::tasks) {
        watch_blocked(turn);
        return;
    }
    const bool backing_off = turn.facts.now < job.not_before;
    if (backing_off) {
        turn.decision.wake_by(job.not_before);
    }
    if (job.state == JobState::blocked || backing_off || prepare_job(turn)) {
        hold_tasks_with_job(turn);
    } else {
        work_on(turn);
    }
}

std::optional<Hold> planning_hold(const Facts& facts, bool has_failed) {
    return facts.work.paused ? holds::paused()
                             : choose_model(facts, models_for(facts.config, nullptr, has_failed)).hold;
}

std::optional<Hold> resting_point(const JobWork& work, const Config& config) {
    const Job& job = work.job;
    if (!all_finished(work)) {
        return any_task_can_move(work, config) ? std::nullopt : std::optional(holds::stopped_tasks(work));
    }
    const JobOptions options = config.options_for(job);
    if (has_met_goal(job, options) && job.gate.is_settled()) {
        return Hold{};
    }
    if (has_met_goal(job, options)) {
        const bool is_last =
            job.gate.state == TipState::refused && job.gate.repairs >= config.settings.max_repairs;
        return is_last ? std::optional(holds::refused_tip(job)) : std::nullopt;
    }
    if (job.goal.checked != job.branch.tip || job.goal.repairs < config.settings.max_repairs) {
        return std::nullopt;
    }
    return holds::unmet_goal(job, command_in(options.until));
}

} // namespace loops::policy
