#include "policy/decide.h"

#include "policy/job_flow.h"
#include "policy/slots.h"
#include "policy/steering_parts.h"

namespace loops::policy {
namespace {

/// A run that is over by then cannot have written much, and is spared the cost of measuring.
constexpr Duration unmeasured_start = 3s;

StopCause cause_to_stop(const Moment& moment, const Observations& seen, const Attempt& attempt) {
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
    return seen.overdue.contains(attempt.id) ? StopCause::timeout : StopCause::none;
}

/// Frees the slot of an attempt whose effects keep failing. False while they are to be tried again.
bool give_up_on(const Observations& seen, Attempt attempt, Decision& decision) {
    const auto fault = seen.faults.find(attempt.id);
    if (fault == seen.faults.end() || (attempt.is_live() && attempt.stop == StopCause::fault)) {
        return false;
    }
    if (!fault->second.is_lasting()) {
        // The answer tells a fault of this sandbox from an outage of its runtime.
        probe_unless_well(seen, attempt.runtime, decision);
        return false;
    }
    if (attempt.is_live()) {
        attempt.stop = StopCause::fault;
        attempt.reason = fault->second.cause;
    } else {
        attempt.state = AttemptState::closed; // Tidying goes on trying to remove what it leaves.
    }
    decision.changes.attempts.push_back(std::move(attempt));
    return true;
}

void tend_attempt(const Moment& moment, const Observations& seen, const Attempt& attempt,
                  Decision& decision) {
    if (give_up_on(seen, attempt, decision)) {
        return;
    }
    if (!attempt.is_live()) {
        decision.effects.push_back({EffectKind::release, attempt.id});
    } else if (attempt.stop == StopCause::fault) {
        decision.effects.push_back({EffectKind::abandon, attempt.id});
    } else if (attempt.stop != StopCause::none) {
        decision.effects.push_back({EffectKind::stop, attempt.id});
    } else if (const StopCause cause = cause_to_stop(moment, seen, attempt); cause != StopCause::none) {
        decision.changes.attempts.emplace_back(attempt).stop = cause;
    } else if (attempt.state == AttemptState::starting) {
        decision.effects.push_back({EffectKind::start, attempt.id});
    } else {
        decision.effects.push_back({EffectKind::look, attempt.id});
        if (const Time first = attempt.started_at + unmeasured_start;
            attempt.started_at <= moment.now && moment.now < first) {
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
        // A pause from the future began under a clock that has been put right since.
        if (pause.since > moment.now + 1min) {
            decision.changes.ended_pauses.push_back(pause.subject);
        } else if (moment.now < pause.until) {
            decision.wake_by(pause.until);
        } else if (pause.trouble == Trouble::day_budget) {
            decision.changes.ended_pauses.push_back(pause.subject);
        }
    }
    for (const Attempt& attempt : moment.work.attempts) {
        tend_attempt(moment, seen, attempt, decision);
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
    for (const std::string& mirror : seen.mirrors_in_review) {
        decision.effects.push_back({EffectKind::check_merged, mirror});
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
    // A strike's back-off stands, unless it is so far off that the clock must have been wrong.
    const Time furthest = moment.now + longest_backoff(moment.config.settings);
    for (const JobWork& work : moment.work.jobs) {
        if (work.job.hold == JobHold::fault) {
            changes.save(freed_job(work.job));
        } else if (work.job.not_before > moment.now) {
            hasten(work.job);
        }
        for (const Task& task : work.tasks) {
            // An agent that has been paid for runs again only at a person's word.
            if (task.hold == TaskHold::fault && (task.interruptions > 0 || task.resumes_landing)) {
                Task freed = moved(task, TaskState::ready);
                freed.interruptions = 0;
                changes.save(std::move(freed));
            } else if (task.not_before > (task.state == TaskState::crashed ? furthest : moment.now)) {
                hasten(task);
            }
        }
    }
    return changes;
}

Changes after_clock_jump(const Moment& moment, Duration jump) {
    Changes changes;
    const auto shift = [&](auto card) {
        if (card.not_before > moment.now - jump) {
            card.not_before += jump;
            changes.save(std::move(card));
        }
    };
    for (const JobWork& work : moment.work.jobs) {
        shift(work.job);
        std::ranges::for_each(work.tasks, shift);
    }
    for (Pause pause : moment.work.pauses) {
        // The day's cap goes by the calendar.
        if (pause.trouble != Trouble::day_budget) {
            pause.since += jump;
            pause.until += jump;
            changes.pauses.push_back(std::move(pause));
        }
    }
    return changes;
}

} // namespace loops::policy
