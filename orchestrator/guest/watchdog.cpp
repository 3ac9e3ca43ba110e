#include "guest/watchdog.h"

#include "base/events.h"
#include "base/json.h"
#include "sandbox/tree.h"

#include <unistd.h>

namespace loops::guest {
namespace {

constexpr int graces_to_wind_down = 8;

Duration since(std::chrono::steady_clock::time_point then) {
    return std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - then);
}

/// When anything in the tree last changed.
Time last_change(const fs::path& tree) {
    std::chrono::nanoseconds latest{};
    sandbox::walk_tree(tree, [&](const char* /*path*/, const struct stat& status) {
        latest = std::max<std::chrono::nanoseconds>(latest, status.st_ctim.tv_sec * 1s +
                                                                status.st_ctim.tv_nsec * 1ns);
    });
    return Time(std::chrono::duration_cast<Duration>(latest));
}

/// A program may print a result and then work on, so only its last event counts.
bool ends_in_final_event(const sandbox::Launch& launch) {
    const Json event = last_event(read_tail(launch.places.run / sandbox::stdout_file, mib));
    return std::ranges::any_of(launch.final_events,
                               [&](const auto& pattern) { return event_matches(event, pattern); });
}

} // namespace

Watchdog::Watchdog(const sandbox::Launch& launch)
    : launch_(launch), allowed_(launch.setup_timeout.value_or(launch.limits.timeout)) {}

Duration Watchdog::elapsed() const { return since(started_); }

Time Watchdog::deadline() const { return wall_time() + allowed_ - elapsed(); }

void Watchdog::begin_command() {
    in_command_ = true;
    if (launch_.setup_timeout) {
        allowed_ = elapsed() + launch_.limits.timeout;
    }
    note_life();
}

std::optional<sandbox::Ending> Watchdog::check() {
    if (in_command_ && has_lingered()) {
        return sandbox::Ending::lingered;
    }
    if (elapsed() >= allowed_) {
        return sandbox::Ending::timeout;
    }
    return is_idle() ? std::optional(sandbox::Ending::idle) : std::nullopt;
}

bool Watchdog::has_lingered() {
    if (access(launch_.places.result().c_str(), F_OK) != 0) {
        result_seen_.reset();
        return is_silent_after_final_event();
    }
    result_seen_ = result_seen_.value_or(Steady::now());
    const Duration grace = launch_.limits.grace;
    const bool busy = launch_.winds_down && since(last_life_) < grace;
    return since(*result_seen_) >= (busy ? graces_to_wind_down * grace : grace);
}

/// The log is read once in each silence.
bool Watchdog::is_silent_after_final_event() {
    return !launch_.final_events.empty() && since(last_life_) >= launch_.limits.grace &&
           std::exchange(silence_read_, last_life_) != last_life_ && ends_in_final_event(launch_);
}

/// The files are looked at only once all else has been quiet for the whole limit.
bool Watchdog::is_idle() {
    const Duration limit = launch_.limits.idle;
    if (clock_.jump(wall_time(), steady_time()) != 0s) {
        note_life(); // The files' times no longer say how long ago they changed.
    }
    if (limit <= 0s || result_seen_ || since(last_life_) < limit) {
        return false;
    }
    const sandbox::Places& places = launch_.places;
    const Duration quiet = wall_time() - std::max({last_change(places.workspace), last_change(places.home),
                                                   last_change(places.out)});
    last_life_ = Steady::now() - std::clamp<Duration>(quiet, 0s, limit);
    return quiet >= limit;
}

} // namespace loops::guest
