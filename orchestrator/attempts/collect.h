#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"
#include "safe_mode/screening.h"

namespace loops::attempts {

/// Reads what an ended sandbox left, stores an agent's files on its task's branch (invariant 4), and
/// copies its logs to results/. Safe to repeat. Throws while the disk is full or the mirror is damaged.
policy::Evidence gather_evidence(const Assignment& assignment, const sandbox::Places& places,
                                 const sandbox::Observation& observed);

/// For an attempt that is given up after a lasting fault: stores its files if that can be done. Does not
/// throw.
policy::Evidence salvage(const Assignment& assignment, const sandbox::Places& places);

/// In safe mode, takes the tasks that are denied out of `evidence`, with those that depend on them, and
/// records there what their agent must be told. Safe to repeat: a verdict is paid for once.
void screen_returned_tasks(const Assignment& assignment, const safe_mode::Screener& screener,
                           const std::function<Time()>& clock, policy::Evidence& evidence);

} // namespace loops::attempts
