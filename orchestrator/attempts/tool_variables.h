#pragma once

// Variables for the project's own tools. The user's `env` overrides each of them.

#include "sandbox/launch.h"

namespace loops::attempts {

/// Points the package managers that do not use ~/.cache by themselves at it.
Variables cache_variables(const sandbox::Places& places);

/// Tells build tools the caps, which many would take from the whole machine. None of these makes a tool
/// parallel that is serial by itself, as make and CTest are, and none makes a tool print anything.
Variables cap_variables(const Limits& limits);

} // namespace loops::attempts
