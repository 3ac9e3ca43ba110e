#pragma once

// `mode: loop`. The lead is an ordinary task that keeps returning tasks; these say when it may stop.

#include "policy/attempt/outcome.h"

namespace loops::policy {

Result<void> validate_loop(const LoopOptions& loop, const Config& config);

/// Adds the lead, with the tasks that its profile opens with. Also after a plan has been sent back.
void begin_loop(const Facts& facts, const JobWork& work, Changes& changes);

/// A lead whose tasks have finished: ready, or blocked because it is stuck or at its limit.
Task next_iteration(const JobWork& work, Task lead, const Settings& settings);

/// Ends a run of the lead that returned no tasks.
void finish_iteration(const Job& job, Task lead, Changes& changes);

/// Whether a lead's claim waits for `until` to run on the tip.
bool awaits_proof(const JobWork& work, const JobOptions& options);

/// Ends the loop, or sends the claim back. A false claim is no strike.
void settle_promise(const Job& job, const JobOptions& options, Task lead, Changes& changes);

/// Ends a planning loop: its plan goes on the board, and waits for approval.
void propose_plan(Judgement& judgement, Task lead);

} // namespace loops::policy
