#pragma once

// The daemon steers a job as its reviewers would from the command line. What it has acted on is saved with
// the job, in the same transaction, so each event is handled once.

#include "model/records.h"
#include "policy/follow/feedback.h"
#include "policy/steering/steering.h"

namespace loops::policy {

constexpr int most_ci_repairs = 2;

struct Reaction {
    Steered steered; // It has a job only if something has changed.
    std::vector<Comment> comments;
    std::string note; // For the job's history.
};

/// Starts one piece of work at most. `new_task` is the id for a task that it adds.
Reaction react(const JobWork& work, const ForgeNews& news, const Config& config, const TaskId& new_task);

/// The failed checks that `react` may repair, and so needs the logs of.
std::vector<ForgeCheck> checks_to_repair(const Job& job, const ForgeNews& news);

inline bool follows(const JobOptions& options) { return options.follow.value_or(true); }

/// Whether its push was refused because someone else's came first, which `react` will put right.
bool is_behind_its_branch(const Job& job);

/// Whether the forge can have nothing more for the job.
bool has_left_review(const Job& job);

} // namespace loops::policy
