#pragma once

#include <chrono>
#include <string>

namespace loops::inline base {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
/// Wall time, because deadlines outlive the process. `Time{}` means "never set".
using Time = std::chrono::time_point<std::chrono::system_clock, Duration>;

Time wall_time();

/// "2026-06-08T14:00:00Z".
std::string iso_time(Time time);

/// The local time in a `strftime` layout.
std::string local_time(Time time, const char* layout = "%Y-%m-%d %H:%M");

} // namespace loops::inline base
