#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

namespace loops::inline base {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
/// Wall time, because deadlines outlive the process. `Time{}` means "never set".
using Time = std::chrono::time_point<std::chrono::system_clock, Duration>;

Time wall_time();

/// For intervals within one process. Setting the machine's clock does not move it.
using SteadyTime = std::chrono::time_point<std::chrono::steady_clock, Duration>;

SteadyTime steady_time();

/// False if `stop` came first.
bool sleep_unless_stopped(Duration time, const std::stop_token& stop);

/// Notices when the wall clock is set.
class ClockWatch {
public:
    /// How far the wall clock has jumped since the last call. Zero for a drift of under two seconds.
    Duration jump(Time wall, SteadyTime steady);

private:
    std::optional<Duration> offset_;
};

/// "2026-06-08T14:00:00Z".
std::string iso_time(Time time);

/// The local time in a `strftime` layout.
std::string local_time(Time time, const char* layout = "%Y-%m-%d %H:%M");

} // namespace loops::inline base
