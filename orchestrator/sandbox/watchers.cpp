#include "sandbox/watchers.h"

#include "base/result.h"

namespace loops::sandbox {

void Watchers::add(const AttemptId& attempt, std::function<void(const std::stop_token&)> wait,
                   std::function<void()> on_end) {
    const std::scoped_lock lock(mutex_);
    watches_.remove_if([](const Watch& watch) { return watch.stage == Stage::over; });
    if (std::ranges::any_of(watches_, [&](const Watch& watch) {
            return watch.attempt == attempt && watch.stage == Stage::waiting;
        })) {
        return;
    }
    Watch& watch = watches_.emplace_back();
    watch.attempt = attempt;
    watch.thread = std::jthread([&stage = watch.stage, wait = std::move(wait),
                                 on_end = std::move(on_end)](const std::stop_token& stop) {
        (void)guarded([&] { wait(stop); });
        stage = Stage::telling;
        if (!stop.stop_requested()) {
            (void)guarded(on_end);
        }
        stage = Stage::over;
    });
}

} // namespace loops::sandbox
