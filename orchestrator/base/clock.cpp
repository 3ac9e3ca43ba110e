#include "base/clock.h"

#include <array>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <utility>

namespace loops::inline base {
namespace {

std::string calendar_text(Time time, const char* layout, decltype(gmtime_r)* to_calendar) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
    std::tm calendar{};
    to_calendar(&seconds, &calendar);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), layout, &calendar)};
}

} // namespace

Time wall_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

SteadyTime steady_time() { return std::chrono::floor<Duration>(std::chrono::steady_clock::now()); }

Duration ClockWatch::jump(Time wall, SteadyTime steady) {
    const Duration offset = wall.time_since_epoch() - steady.time_since_epoch();
    const Duration moved = offset - std::exchange(offset_, offset).value_or(offset);
    return std::chrono::abs(moved) < 2s ? 0s : moved;
}

std::string iso_time(Time time) { return calendar_text(time, "%Y-%m-%dT%H:%M:%SZ", gmtime_r); }

std::string local_time(Time time, const char* layout) { return calendar_text(time, layout, localtime_r); }

bool sleep_unless_stopped(Duration time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    return !std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
}

} // namespace loops::inline base
