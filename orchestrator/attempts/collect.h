#pragma once

#include "attempts/assignment.h"
#include "policy/outcome.h"

namespace loops::attempts {

/// Reads what an ended sandbox left, stores an agent's files on its task's branch (invariant 4), and
/// copies its logs to results/. Safe to repeat. Throws while the disk is full.
policy::Evidence collect(const Assignment& assignment, const sandbox::Places& places,
                         const sandbox::Observation& observed);

} // namespace loops::attempts
