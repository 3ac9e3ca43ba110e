#pragma once

#include "model/home.h"

namespace loops::attempts {

/// What a running agent has changed so far. git makes it inside the sandbox, because a workspace that may
/// change is not safe to read from outside. So it is the agent's word. Empty if the image has no git, or no
/// answer comes in a few seconds.
std::optional<std::string> live_diff(const Home& home, const Attempt& attempt);

} // namespace loops::attempts
