#pragma once

#include "views/views.h"

namespace loops::cli {

enum class WithoutDaemon : std::uint8_t { keep_waiting, dispatch };

/// Shows a job's progress on stderr until it has finished or needs a person, and gives it as it was then.
/// Throws if dispatching is interrupted.
views::Detail await_job(Store& store, const JobId& id, WithoutDaemon choice);

} // namespace loops::cli
