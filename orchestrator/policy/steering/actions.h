#pragma once

// What a person can do to a card as it is now. Every front offers these, and the remedy comes first.

#include "policy/changes.h"

namespace loops::policy {

std::vector<Action> actions_of(const JobWork& work, const Config& config);

/// `job_actions` are those of its job.
std::vector<Action> actions_of(const Task& task, bool has_started, const std::vector<Action>& job_actions,
                               const Config& config);

inline bool offers(const std::vector<Action>& actions, ActionKind kind) {
    return std::ranges::find(actions, kind, &Action::kind) != actions.end();
}

/// Whether `approve` would be for the job's changed checks. The job must have stopped, so that no declaration
/// lands between a person's reading and their approval.
bool may_approve_checks(const Job& job);

} // namespace loops::policy
