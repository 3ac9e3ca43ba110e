#pragma once

// What the commands of policy/steering/steering.h and policy/steering/waiting_tasks.h share.

#include "policy/changes.h"
#include "policy/steering/steering.h"

#include <fmt/core.h>

namespace loops::policy {

/// Refuses a command that does not fit the card's state.
Error misfit(const auto& card, std::string_view advice) {
    return bad_input(fmt::format("{} is {}: {}", card.id, name_of(card.state), advice));
}

Error finished_job(const Job& job);

/// The task that `id` names, if a command can still change it.
Result<Task> steerable_task(const JobWork& work, const std::string& id);

bool is_held_for(const auto& card, auto hold) {
    return card.state == decltype(card.state)::blocked && card.hold == hold;
}

/// The job going on from its stage, with fresh counters unless only its tasks held it.
Job freed_job(Job job);

/// A job that only its tasks held moves again with them, so that `loops wait` does not return early.
Steered with_their_job(const JobWork& work, std::vector<Task> tasks);

} // namespace loops::policy
