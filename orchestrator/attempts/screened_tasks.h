#pragma once

#include "attempts/assignment.h"
#include "policy/attempt/outcome.h"
#include "safe_mode/screening.h"

namespace loops::attempts {

/// In safe mode, takes the tasks that are denied out of `evidence`, with those that depend on them, and
/// records there what their agent must be told. Safe to repeat: a verdict is paid for once.
void screen_returned_tasks(const Assignment& assignment, const safe_mode::Screener& screener,
                           const std::function<Time()>& clock, policy::Evidence& evidence);

} // namespace loops::attempts
