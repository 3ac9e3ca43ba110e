#pragma once

#include "attempts/assignment.h"
#include "dispatcher/effects.h"
#include "policy/outcome.h"

namespace loops::dispatcher {

/// In safe mode, takes the tasks that are denied out of `evidence`, with those that depend on them.
/// Gives what their agent must be told, or "". Safe to repeat: a verdict is paid for once.
std::string screen_tasks(const Errand& errand, const attempts::Assignment& assignment,
                         policy::Evidence& evidence);

} // namespace loops::dispatcher
