#include "policy/decide.h"

#include "policy/job_flow.h"
#include "policy/slots.h"

namespace loops::policy {
namespace {

/// The guest enforces the deadline. The daemon steps in only if the guest has failed to.
constexpr Duration deadline_margin = 30s;

/// A run that is over by then cannot have written much, and is spared the cost of measuring.
constexpr Duration unmeasured_start = 3s;

StopCause cause_to_stop(const Moment& moment, const Attempt& attempt) {
    const JobWork* work = moment.job(attempt.job);
    const Task* task = work == nullptr ? nullptr : work->task(attempt.task);
    if (work == nullptr || (task != nullptr && task->state != TaskState::running)) {
        return StopCause::cancelled;
    }
    if (std::ranges::any_of(moment.work.incidents, [&](const Incident& incident) {
            return incident.attempt == attempt.id &&
                   one_of(incident.kind, IncidentKind::budget, IncidentKind::day_budget);
        })) {
        return StopCause::gateway;
    }
    const bool overdue =
        attempt.state == AttemptState::running && moment.now >= attempt.deadline + deadline_margin;
    return overdue ? StopCause::timeout : StopCause::none;
}

void tend_attempt(const Moment& moment, const Attempt& attempt, Decision& decision) {
    if (!attempt.is_live()) {
        decision.effects.push_back({EffectKind::release, attempt.id});
    } else if (attempt.stop != StopCause::none) {
        decision.effects.push_back({EffectKind::stop, attempt.id});
    } else if (const StopCause cause = cause_to_stop(moment, attempt); cause != StopCause::none) {
        decision.changes.attempts.emplace_back(attempt).stop = cause;
    } else if (attempt.state == AttemptState::starting) {
        decision.effects.push_back({EffectKind::start, attempt.id});
    } else {
        decision.effects.push_back({EffectKind::look, attempt.id});
        if (const Time first = attempt.started_at + unmeasured_start; moment.now < first) {
            decision.wake_by(first);
        } else {
            decision.effects.push_back({EffectKind::measure, attempt.id + std::string(disk_suffix)});
        }
    }
}

} // namespace

Decision decide(const Moment& moment, const Observations& seen) {
    Decision decision;
    for (const Pause& pause : moment.work.pauses) {
        if (moment.now < pause.until) {
            decision.wake_by(pause.until);
        } else if (pause.trouble == Trouble::day_budget) {
            decision.changes.ended_pauses.push_back(pause.subject);
        }
    }
    for (const Attempt& attempt : moment.work.attempts) {
        tend_attempt(moment, attempt, decision);
    }
    std::vector<Claim> claims;
    for (const JobWork& work : moment.work.jobs) {
        JobTurn turn{moment, seen, work, moment.config.options_for(work.job), decision, claims};
        advance_job(turn);
    }
    // Slots are given out only on a board at rest, so that every task that is about to be ready competes.
    if (decision.changes.empty()) {
        fill_slots(moment, seen, std::move(claims), decision);
    }
    decision.effects.push_back({EffectKind::tidy, "home"});
    if (moment.config.settings.check_merged > 0s) {
        decision.effects.push_back({EffectKind::check_merged, "inbox"});
    }
    return decision;
}

Changes after_new_settings(const Moment& moment) {
    Changes changes;
    for (const Pause& pause : moment.work.pauses) {
        changes.ended_pauses.push_back(pause.subject);
    }
    const auto hasten = [&](auto card) {
        card.not_before = {};
        changes.save(std::move(card));
    };
    for (const JobWork& work : moment.work.jobs) {
        if (work.job.not_before > moment.now) {
            hasten(work.job);
        }
        for (const Task& task : work.tasks) {
            if (task.not_before > moment.now && task.state != TaskState::crashed) {
                hasten(task);
            }
        }
    }
    return changes;
}

} // namespace loops::policy
