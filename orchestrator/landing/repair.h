#pragma once

#include "landing/workspace.h"

#include <stop_token>

namespace loops::landing {

/// Mends a damaged or missing mirror in place, with a fresh copy of all that its server has. Every
/// object and branch that can still be read stays, and running sandboxes keep their view of it.
Result<void> repair_mirror(const Site& site, const std::stop_token& stop);

} // namespace loops::landing
