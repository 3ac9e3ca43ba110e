#pragma once

// The dependency cache: what a sandbox finds in ~/.cache. Only a check of the user's own code writes
// it, so no agent can reach a later check through it. Without it a run is only slower, so a fault here
// is logged and fails nothing.

#include "attempts/assignment.h"

namespace loops::attempts {

/// Points the package managers that do not use ~/.cache by themselves at it.
Variables cache_variables(const sandbox::Places& places);

/// Gives a sandbox that has not started a copy of its own.
void lend_cache(const Assignment& assignment);

/// For a check that has passed and ended: if it ran on the user's own code, what it left replaces the cache.
void keep_cache(const Assignment& assignment);

} // namespace loops::attempts
