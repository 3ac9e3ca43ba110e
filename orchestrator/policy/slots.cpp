#include "policy/slots.h"

#include "policy/model_choice.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

/// Checks come first: they finish work that is already paid for, and tasks wait behind them.
auto rank_of(const Claim& claim, const Observations& seen) {
    const bool is_first =
        claim.task != nullptr && seen.first_in_line != 0 && claim.task->serial == seen.first_in_line;
    const Priority priority = claim.task != nullptr ? claim.task->priority : claim.work->job.priority;
    return std::tuple(claim.kind != AttemptKind::verify, !is_first, -static_cast<int>(priority),
                      claim.work->job.serial, -claim.chain, claim.task != nullptr ? claim.task->serial : 0);
}

const Task* running_rival(const Claim& claim) {
    const auto overlaps = [&](const std::string& theirs) {
        return std::ranges::any_of(claim.task->files, [&](const std::string& ours) {
            return ours == theirs || path_matches(ours, theirs) || path_matches(theirs, ours);
        });
    };
    if (claim.task->files.empty()) {
        return nullptr;
    }
    const auto rival = std::ranges::find_if(claim.work->tasks, [&](const Task& other) {
        return other.state == TaskState::running && std::ranges::any_of(other.files, overlaps);
    });
    return rival == claim.work->tasks.end() ? nullptr : &*rival;
}

RuntimeKind runtime_for(const Claim& claim, const Config& config) {
    return claim.kind == AttemptKind::agent ? config.runtime_of(*config.role(claim.task->role))
                                            : config.settings.runtime;
}

ModelChoice model_of_claim(const Moment& moment, const Claim& claim) {
    return choose_model(
        moment, models_for(moment.config, moment.config.role(claim.task->role), claim.task->strikes > 0));
}

/// A model does better from a clean start than from the files of two failed tries. A command that was given
/// no `retry_model` may count on finding its files, and so may a merge, a conflict and a task that has handed
/// out work.
bool is_to_start_clean(const Config& config, const Task& task) {
    const Role* role = config.role(task.role);
    const bool uses_models =
        role->is_model_driven() || models_for(config, role, true) != models_for(config, role, false);
    return uses_models && !task.set_aside && task.strikes > 0 &&
           task.strikes == config.settings.max_strikes - 1 && task.lands && task.origin != Origin::lead &&
           task.incoming.empty() && task.conflicts.empty() && task.runs == 0;
}

std::optional<Explanation> agent_hold(const Moment& moment, const Observations& seen, const Claim& claim,
                                      Decision& decision) {
    const Role& role = *moment.config.role(claim.task->role);
    if (auto hold = role.is_model_driven() ? model_of_claim(moment, claim).hold : std::nullopt) {
        return hold;
    }
    const auto starts = seen.recent_starts.find(role.name);
    if (role.max_runs_per_minute > 0 && starts != seen.recent_starts.end() &&
        std::ssize(starts->second) >= role.max_runs_per_minute) {
        decision.wake_by(starts->second.front() + 1min);
        return Explanation{fmt::format("waits because {} has reached its max_runs_per_minute of {}",
                                       role.name, role.max_runs_per_minute)};
    }
    return std::nullopt;
}

/// Why the claim cannot start although a slot may be free. Without words while a probe is under way.
std::optional<Explanation> hold_of(const Moment& moment, const Observations& seen, const Claim& claim,
                                   Decision& decision) {
    const Settings& settings = moment.config.settings;
    if (moment.work.paused) {
        return pause_hold();
    }
    if (seen.free_space < settings.min_free_space) {
        return Explanation{fmt::format("held: the disk has less free than min_free_space, {}",
                                       size_text(settings.min_free_space)),
                           "loops gc", true};
    }
    const RuntimeKind runtime = runtime_for(claim, moment.config);
    if (!probe_unless_well(seen, runtime, decision)) {
        const auto known = seen.runtimes.find(runtime);
        return known == seen.runtimes.end() ? Explanation{} : passing_fault("held: " + known->second);
    }
    return claim.kind == AttemptKind::agent ? agent_hold(moment, seen, claim, decision) : std::nullopt;
}

void grant(const Moment& moment, const Claim& claim, Changes& changes) {
    const Job& job = claim.work->job;
    Attempt attempt{.id = moment.new_id(),
                    .job = job.id,
                    .task = claim.task != nullptr ? claim.task->id : "",
                    .kind = claim.kind,
                    .runtime = runtime_for(claim, moment.config),
                    .command = claim.command,
                    .commit = claim.kind == AttemptKind::verify ? claim.task->candidate : job.tip,
                    .started_at = moment.now};
    if (claim.kind == AttemptKind::agent) {
        attempt.role = claim.task->role;
        attempt.model = model_of_claim(moment, claim).model;
        Task task = moved(*claim.task, TaskState::running);
        if (is_to_start_clean(moment.config, task)) {
            task.set_aside = std::exchange(task.work, "");
        }
        changes.save(std::move(task));
    }
    changes.attempts.push_back(std::move(attempt));
}

} // namespace

void fill_slots(const Moment& moment, const Observations& seen, std::vector<Claim> claims,
                Decision& decision) {
    const bool slot_is_free = std::ssize(moment.work.attempts) < moment.config.settings.max_parallel;
    if (slot_is_free) {
        std::ranges::sort(claims, {}, [&](const Claim& claim) { return rank_of(claim, seen); });
    }
    for (const Claim& claim : claims) {
        auto hold = hold_of(moment, seen, claim, decision);
        if (!hold && !slot_is_free) {
            hold = {"waits for a free slot"};
        }
        if (const Task* rival = !hold && claim.kind == AttemptKind::agent ? running_rival(claim) : nullptr) {
            hold = {fmt::format("waits for {}, which works on the same files", rival->id)};
        }
        if (!hold) {
            // One at a time, because each start changes what holds the others.
            grant(moment, claim, decision.changes);
            return;
        }
        if (claim.task != nullptr) {
            explain(*claim.task, *hold, decision);
        } else {
            explain(claim.work->job, *hold, decision);
        }
    }
}

Explanation pause_hold() { return {"held: dispatch is paused", "loops resume"}; }

const Attempt* live_attempt(const OpenWork& work, const JobId& job, const TaskId& task) {
    const auto found = std::ranges::find_if(work.attempts, [&](const Attempt& attempt) {
        return attempt.is_live() && attempt.job == job && attempt.task == task;
    });
    return found == work.attempts.end() ? nullptr : &*found;
}

Explanation fault_of(const Observations& seen, const std::string& subject) {
    const auto found = seen.faults.find(subject);
    return found == seen.faults.end() ? Explanation{} : passing_fault("held: " + found->second.cause);
}

std::optional<std::string> lasting_fault_of(const Observations& seen, const std::string& subject) {
    const auto found = seen.faults.find(subject);
    return found != seen.faults.end() && found->second.is_lasting() ? std::optional(found->second.cause)
                                                                    : std::nullopt;
}

bool probe_unless_well(const Observations& seen, RuntimeKind runtime, Decision& decision) {
    const auto known = seen.runtimes.find(runtime);
    const bool is_well = known != seen.runtimes.end() && known->second.empty();
    if (const Effect probe{EffectKind::probe, std::string(name_of(runtime))};
        !is_well && !has(decision.effects, probe)) {
        decision.effects.push_back(probe);
    }
    return is_well;
}

} // namespace loops::policy
