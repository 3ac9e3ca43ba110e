#include "policy/schedule/decide.h"

#include "policy/gate/probe_outcome.h"
#include "policy/schedule/agenda.h"
#include "policy/steering/parts.h"

namespace loops::policy {
namespace {

/// A run that is over by then cannot have written much, and is spared the cost of measuring.
constexpr Duration unmeasured_start = 3s;

/// For a check of the job itself.
bool has_become_moot(const Attempt& check, const Job& job) {
    return check.probe ? !is_next(check, job.gate.audit)
                       : check.kind == AttemptKind::verify && check.commit != job.branch.tip;
}

StopCause cause_to_stop(const Facts& facts, const Observations& seen, const Attempt& attempt) {
    const JobWork* work = facts.job(attempt.job);
    const Task* task = work == nullptr ? nullptr : work->task(attempt.task);
    if (work == nullptr ||
        (task != nullptr ? task->state() != TaskState::running : has_become_moot(attempt, work->job))) {
        return StopCause::cancelled;
    }
    if (std::ranges::any_of(facts.work.incidents, [&](const Incident& incident) {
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

void tend_attempt(const Facts& facts, const Observations& seen, const Attempt& attempt, Decision& decision) {
    if (give_up_on(seen, attempt, decision)) {
        return;
    }
    if (!attempt.is_live()) {
        decision.effects.push_back({EffectKind::release, attempt.id});
    } else if (attempt.stop == StopCause::fault) {
        decision.effects.push_back({EffectKind::abandon, attempt.id});
    } else if (attempt.stop != StopCause::none) {
        decision.effects.push_back({EffectKind::stop, attempt.id});
    } else if (const StopCause cause = cause_to_stop(facts, seen, attempt); cause != StopCause::none) {
        decision.changes.attempts.emplace_back(attempt).stop = cause;
    } else if (attempt.state == AttemptState::starting) {
        decision.effects.push_back({EffectKind::start, attempt.id});
    } else {
        decision.effects.push_back({EffectKind::look, attempt.id});
        if (const Time first = attempt.started_at + unmeasured_start;
            attempt.started_at <= facts.now && facts.now < first) {
            decision.wake_by(first);
        } else {
            decision.effects.push_back({EffectKind::measure, attempt.id + std::string(disk_suffix)});
        }
    }
}

} // namespace

Decision decide(const Facts& facts, const Observations& seen) {
    Agenda agenda;
    return decide(facts, seen, agenda);
}

Decision decide(const Facts& facts, const Observations& seen, Agenda& agenda) {
    Decision decision;
    for (const Pause& pause : facts.work.pauses) {
        // A pause from the future began under a clock that has been put right since.
        const bool is_from_future = pause.since > facts.now + 1min;
        if (!is_from_future && facts.now < pause.until) {
            decision.wake_by(pause.until);
        } else if (is_from_future || pause.cause == PauseCause::day_budget) {
            decision.changes.ended_pauses.push_back(pause.subject);
        }
    }
    for (const Attempt& attempt : facts.work.attempts) {
        tend_attempt(facts, seen, attempt, decision);
    }
    agenda.take_turns(facts, seen, decision);
    // Slots are given out only on a board at rest, so that every task that is about to be ready competes.
    if (decision.changes.empty()) {
        agenda.slot_lines().fill_slot(facts, seen, decision);
    }
    decision.effects.push_back({EffectKind::tidy, "home"});
    for (const std::string& mirror : seen.mirrors_in_review) {
        decision.effects.push_back({EffectKind::check_merged, mirror});
    }
    return decision;
}

Changes after_new_settings(const Facts& facts) {
    Changes changes;
    for (const Pause& pause : facts.work.pauses) {
        changes.ended_pauses.push_back(pause.subject);
    }
    const auto hasten = [&](auto card) {
        card.not_before = {};
        changes.save(std::move(card));
    };
    // A strike's back-off stands, unless it is so far off that the clock must have been wrong.
    const Time furthest = facts.now + longest_backoff(facts.config.settings);
    for (const auto& [serial, work] : facts.work.jobs) {
        if (work.job.why.kind == HoldKind::fault) {
            changes.save(freed_job(work.job));
        } else if (work.job.not_before > facts.now) {
            hasten(work.job);
        }
        for (const Task& task : work.tasks) {
            if (const auto* held = std::get_if<phase::Blocked>(&task.phase);
                held != nullptr && held->ends_with_new_settings) {
                Task freed = moved(task, phase::Ready{held->finished_run});
                freed.tries.interruptions = 0;
                changes.save(std::move(freed));
            } else if (task.not_before > (task.state() == TaskState::crashed ? furthest : facts.now)) {
                hasten(task);
            } else if (task.step() == Step::agent && task.tries.interruptions > 0) {
                // Its start under the old settings must not be the one that blocks it.
                Task forgiven = task;
                forgiven.tries.interruptions = 0;
                changes.save(std::move(forgiven));
            }
        }
    }
    return changes;
}

Changes after_clock_jump(const Facts& facts, Duration jump) {
    Changes changes;
    const auto shift = [&](auto card) {
        if (card.not_before > facts.now - jump) {
            card.not_before += jump;
            changes.save(std::move(card));
        }
    };
    for (const auto& [serial, work] : facts.work.jobs) {
        shift(work.job);
        std::ranges::for_each(work.tasks, shift);
    }
    for (Pause pause : facts.work.pauses) {
        // The day's cap goes by the calendar.
        if (pause.cause != PauseCause::day_budget) {
            pause.since += jump;
            pause.until += jump;
            changes.pauses.push_back(std::move(pause));
        }
    }
    return changes;
}

} // namespace loops::policy
