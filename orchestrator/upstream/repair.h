#pragma once

#include "landing/job_mirror.h"

#include <stop_token>

namespace loops::upstream {

/// Mends a damaged or missing mirror in place, with a fresh copy of all that its server has. Every
/// object and branch that can still be read stays, and running sandboxes keep their view of it.
void repair_mirror(const landing::JobMirror& mirror, const std::stop_token& stop);

} // namespace loops::upstream
