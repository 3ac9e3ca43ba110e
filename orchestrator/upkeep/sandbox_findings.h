#pragma once

#include "sandbox/inside.h"
#include "sandbox/runtime.h"
#include "upkeep/checkup.h"

namespace loops::upkeep {

/// Starts one real sandbox, apart from the daemon's, and has it look at itself. Throws if it cannot.
sandbox::Inside inspect_sandbox(RuntimeKind kind, const Home& home, const Settings& settings,
                                const Limits& limits);

/// What is wrong with a sandbox that should have had `limits`, or else one finding that says what holds.
Findings sandbox_findings(const sandbox::Inside& inside, RuntimeKind kind, const Limits& limits,
                          const sandbox::Shortcomings& known);

} // namespace loops::upkeep
