#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// Reads what an ended sandbox left, stores an agent's files on its task's branch (invariant 4), and
/// copies its logs to results/. Safe to repeat. Throws while the disk is full or the mirror is damaged.
policy::Evidence gather_evidence(const Assignment& assignment, const sandbox::Places& places,
                                 const sandbox::Observation& observed);

/// For an attempt that is given up after a lasting fault: stores its files if that can be done. Does not
/// throw.
policy::Evidence salvage(const Assignment& assignment, const sandbox::Places& places);

} // namespace loops::attempts
