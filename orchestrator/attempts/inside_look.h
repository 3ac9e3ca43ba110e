#pragma once

#include "sandbox/inside.h"
#include "sandbox/runtime.h"

namespace loops::attempts {

/// Runs a sandbox that only looks at itself, in a home that no daemon serves. It leaves the sandbox for the
/// caller to remove. Throws if none can run.
sandbox::Inside inspect_sandbox(sandbox::Runtime& runtime, const Home& home, const Limits& limits);

} // namespace loops::attempts
