#include "sandbox/kubernetes/clock_gap.h"

#include "base/result.h"
#include "base/units.h"

#include <algorithm>
#include <fmt/core.h>

namespace loops::sandbox {
namespace {

constexpr Duration widest_clock_gap = 30s;
constexpr Duration file_clock_tick = 11ms;

Duration wait_out(Duration gap) {
    return std::clamp<Duration>(gap + file_clock_tick, 0s, 2 * widest_clock_gap);
}

} // namespace

void require_clocks_in_step(const ClockReading& reading) {
    const Duration behind = reading.asked - reading.node;
    const Duration ahead = reading.node - reading.answered;
    if (const Duration gap = std::max(behind, ahead); gap > widest_clock_gap) {
        throw Error(
            fmt::format("its node's clock is {} {} the daemon's, which would mislead builds; set both by NTP",
                        duration_text(std::chrono::floor<std::chrono::seconds>(gap)),
                        behind > ahead ? "behind" : "ahead of"));
    }
}

Duration wait_for_node(const ClockReading& reading) { return wait_out(reading.asked - reading.node); }

Duration wait_for_daemon(const ClockReading& reading) { return wait_out(reading.node - reading.answered); }

} // namespace loops::sandbox
