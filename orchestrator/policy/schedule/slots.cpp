#include "policy/schedule/slots.h"

#include "policy/attempt/run_rules.h"
#include "policy/gate/cold_run.h"
#include "policy/job/service_rules.h"
#include "policy/schedule/model_choice.h"

namespace loops::policy {
namespace {

/// Checks come first: they finish work that is already paid for, and tasks wait behind them. So do they
/// behind a conflict. Speculation takes only a slot that nothing else wants.
SlotLines::Rank rank_of(const SlotRequest& request, const Observations& seen) {
    const Task* task = request.task;
    const Job& job = request.work->job;
    const bool is_first = task != nullptr && seen.first_in_line != 0 && task->serial == seen.first_in_line;
    const bool is_awaited = one_of(request.kind, AttemptKind::verify, AttemptKind::probe) ||
                            (task != nullptr && task->work.keeps_place);
    const Priority priority = task != nullptr && !request.is_speculative ? task->priority : job.priority;
    const std::int64_t serial = task == nullptr          ? 0
                                : request.is_speculative ? task->landing()->serial
                                                         : task->serial;
    return {request.is_speculative,
            !is_awaited,
            !is_first,
            -static_cast<int>(priority),
            job.serial,
            -request.chain,
            serial,
            task == nullptr ? -1 : task->serial,
            static_cast<int>(request.kind),
            request.probe ? request.probe->question : 0};
}

const Task* running_rival(const SlotRequest& request) {
    const auto overlaps = [&](const std::string& theirs) {
        return std::ranges::any_of(request.task->files, [&](const std::string& ours) {
            return ours == theirs || path_matches(ours, theirs) || path_matches(theirs, ours);
        });
    };
    // Its rivals may be waiting for one that keeps its place.
    if (request.kind != AttemptKind::agent || request.task->files.empty() || request.task->work.keeps_place) {
        return nullptr;
    }
    const std::set<const Task*>& siblings = request.siblings->awake();
    const auto rival = std::ranges::find_if(siblings, [&](const Task* other) {
        return other->state() == TaskState::running && std::ranges::any_of(other->files, overlaps);
    });
    return rival == siblings.end() ? nullptr : *rival;
}

RuntimeKind runtime_for(const SlotRequest& request, const Config& config) {
    return request.kind == AttemptKind::agent ? config.runtime_of(*config.role(request.task->role))
                                              : config.settings.runtime;
}

ModelChoice model_for_request(const Facts& facts, const SlotRequest& request) {
    return choose_model(facts, models_for(facts.config, facts.config.role(request.task->role),
                                          request.task->tries.strikes > 0));
}

/// A model does better from a clean start than from the files of two failed tries. A command that was given
/// no `retry_model` may count on finding its files, and so may a merge, a conflict and a task that has handed
/// out work.
bool is_to_start_clean(const Config& config, const Task& task) {
    const Role* role = config.role(task.role);
    const bool uses_models =
        role->is_model_driven() || models_for(config, role, true) != models_for(config, role, false);
    return uses_models && !task.work.set_aside && task.tries.strikes > 0 &&
           task.tries.strikes == config.settings.max_strikes - 1 && task.lands &&
           !rules_for(task, config).iterates && !task.work.incoming && task.work.conflicts.empty() &&
           task.tries.free_runs == 0;
}

std::optional<Hold> agent_hold(const Facts& facts, const Observations& seen, const SlotRequest& request,
                               Decision& decision) {
    const Role& role = *facts.config.role(request.task->role);
    if (auto hold = role.is_model_driven() ? model_for_request(facts, request).hold : std::nullopt) {
        return hold;
    }
    const auto starts = seen.recent_starts.find(role.name);
    if (role.max_runs_per_minute > 0 && starts != seen.recent_starts.end() &&
        std::ssize(starts->second) >= role.max_runs_per_minute) {
        decision.wake_by(starts->second.front() + 1min);
        return holds::run_rate(role.name, role.max_runs_per_minute);
    }
    return std::nullopt;
}

/// Why the sandbox cannot start although a slot may be free. Without words while a probe is under way.
std::optional<Hold> hold_of(const Facts& facts, const Observations& seen, const SlotRequest& request,
                            Decision& decision) {
    const Settings& settings = facts.config.settings;
    if (facts.work.paused) {
        return holds::paused();
    }
    if (seen.free_space < settings.min_free_space) {
        return holds::low_disk(settings.min_free_space);
    }
    const RuntimeKind runtime = runtime_for(request, facts.config);
    if (!probe_unless_well(seen, runtime, decision)) {
        const auto known = seen.runtimes.find(runtime);
        return known == seen.runtimes.end() ? Hold{} : holds::failing_step(known->second);
    }
    return request.kind == AttemptKind::agent ? agent_hold(facts, seen, request, decision) : std::nullopt;
}

Bytes memory_for(const SlotRequest& request, const Config& config) {
    const JobOptions options = config.options_for(request.work->job);
    const Role* role = request.kind == AttemptKind::agent ? config.role(request.task->role) : nullptr;
    return config.limits_for(options, role).memory + memory_of_services(request.work->job, options);
}

void grant(const Facts& facts, const SlotRequest& request, Changes& changes) {
    const Job& job = request.work->job;
    const Candidate* candidate = request.task != nullptr ? request.task->candidate() : nullptr;
    Attempt attempt{.id = AttemptId(facts.new_id()),
                    .job = job.id,
                    .task = request.task != nullptr ? request.task->id : "",
                    .kind = request.kind,
                    .runtime = runtime_for(request, facts.config),
                    .commit = candidate != nullptr ? candidate->commit : job.branch.tip,
                    .started_at = facts.now};
    if (request.probe) {
        attempt.probe = request.probe;
        attempt.commit = request.probe->commit;
    }
    attempt.warm = may_start_warm(job, request.task, attempt);
    const JobOptions options = facts.config.options_for(job);
    attempt.command = check_command(attempt, options);
    attempt.memory = memory_for(request, facts.config);
    attempt.has_services = names_services(options);
    if (request.kind == AttemptKind::agent) {
        attempt.role = request.task->role;
        attempt.model = model_for_request(facts, request).model;
        Task task = moved(*request.task, phase::Agent{});
        if (is_to_start_clean(facts.config, task)) {
            task.work.set_aside = std::exchange(task.work.head, "");
            task.work.changed_checks.clear();
        }
        changes.save(std::move(task));
    }
    changes.attempts.push_back(std::move(attempt));
}

} // namespace

SlotLines::Ticket SlotLines::join(const SlotRequest& request, const Observations& seen) {
    const Name name = request.kind == AttemptKind::agent
                          ? Name(request.task->role, request.task->tries.strikes > 0)
                          : Name();
    const Rank rank = rank_of(request, seen);
    lines_[name].requests.emplace(rank, request);
    lines_[name].untold.insert(rank);
    return {name, rank};
}

void SlotLines::leave(const Ticket& ticket) {
    const auto& [name, rank] = ticket;
    Line& line = lines_.at(name);
    line.requests.erase(rank);
    line.untold.erase(rank);
    if (line.requests.empty()) {
        lines_.erase(name);
    }
}

void SlotLines::Line::tell(const Hold& why, Decision& decision) {
    if (std::exchange(reason, why) != why) {
        for (const auto& [rank, request] : requests) {
            untold.insert(rank);
        }
    }
    for (const Rank& rank : std::exchange(untold, {})) {
        if (const SlotRequest& request = requests.at(rank); request.task != nullptr) {
            explain(*request.task, why, decision);
        } else if (!request.is_silent) {
            explain(request.work->job, why, decision);
        }
    }
}

const std::pair<const SlotLines::Rank, SlotRequest>*
SlotLines::Line::first_without_rival(Decision& decision) {
    for (const auto& entry : requests) {
        const Task* rival = running_rival(entry.second);
        if (rival == nullptr) {
            return &entry;
        }
        explain(*entry.second.task, holds::same_files(*rival), decision);
        untold.insert(entry.first);
    }
    return nullptr;
}

void SlotLines::fill_slot(const Facts& facts, const Observations& seen, Decision& decision) {
    const bool slot_is_free = std::ssize(facts.work.attempts) < facts.config.settings.max_parallel;
    const std::pair<const Rank, SlotRequest>* best = nullptr;
    std::vector<Line*> open_lines;
    for (auto& [name, line] : lines_) {
        if (const auto hold = hold_of(facts, seen, line.requests.begin()->second, decision);
            hold || !slot_is_free) {
            line.tell(hold.value_or(holds::free_slot()), decision);
        } else if (const auto* first = line.first_without_rival(decision); first != nullptr) {
            open_lines.push_back(&line);
            best = best == nullptr || first->first < best->first ? first : best;
        }
    }
    if (best == nullptr) {
        return;
    }
    const SlotRequest& request = best->second;
    const Attempt wanted{.runtime = runtime_for(request, facts.config),
                         .memory = memory_for(request, facts.config),
                         .has_services = names_services(facts.config.options_for(request.work->job))};
    const auto lack = memory_hold(facts.work, wanted, seen.machine_memory);
    if (!lack) {
        grant(facts, request, decision.changes);
        return;
    }
    // No smaller sandbox may pass it, or it might never get its turn.
    for (Line* line : open_lines) {
        line->tell(*lack, decision);
    }
}

const Attempt* live_attempt(const OpenWork& work, const JobId& job, const TaskId& task) {
    const auto found = std::ranges::find_if(work.attempts, [&](const Attempt& attempt) {
        return attempt.is_live() && attempt.job == job && attempt.task == task;
    });
    return found == work.attempts.end() ? nullptr : &*found;
}

Hold fault_of(const Observations& seen, const std::string& subject) {
    const auto found = seen.faults.find(subject);
    return found == seen.faults.end() ? Hold{} : holds::failing_step(found->second.cause);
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
