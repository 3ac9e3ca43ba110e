#pragma once

// What the commands of policy/steering/steering.h share.

#include "policy/changes.h"
#include "policy/steering/steering.h"

#include <fmt/core.h>

namespace loops::policy {

/// Refuses a command that does not fit the card's state.
Error misfit(const auto& card, std::string_view advice) {
    return bad_input(fmt::format("{} is {}: {}", card.id, name_of(state_of(card)), advice));
}

Error finished_job(const Job& job);

/// The task that `id` names, if a command can still change it.
const Task& steerable_task(const JobWork& work, const std::string& id);

bool is_held_for(const auto& card, HoldKind kind) {
    return state_of(card) == decltype(state_of(card))::blocked && card.why.kind == kind;
}

inline bool awaits_approval(const Job& job) {
    return is_held_for(job, HoldKind::plan_approval) || is_held_for(job, HoldKind::protected_paths);
}

/// Whether the gate has refused the job's tip for something that an agent could have declared.
inline bool may_accept_tip(const Job& job) {
    return is_held_for(job, HoldKind::checks) && job.gate.state == TipState::refused &&
           job.gate.audit.finding && job.gate.audit.finding->may_be_declared();
}

inline bool may_fix_verify(const Job& job, const Config& config) {
    return is_held_for(job, HoldKind::base_check) && !command_in(config.options_for(job).verify).empty();
}

/// Whether the job has done its work, or has stopped in the middle of it.
inline bool may_sync(const Job& job) {
    return one_of(job.state, JobState::done, JobState::blocked) && is_at_work(job.stage) &&
           job.review.plan_approved;
}

/// The job going on from its stage, with fresh counters unless only its tasks held it.
Job freed_job(Job job);

/// A job that only its tasks held moves again with them, so that `loops wait` does not return early.
Steered with_their_job(const JobWork& work, std::vector<Task> tasks);

} // namespace loops::policy
