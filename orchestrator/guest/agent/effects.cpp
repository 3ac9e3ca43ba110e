#include "guest/agent/effects.h"

#include <thread>

namespace loops::guest::agent {

Effects real_effects(std::function<void(std::string_view)> print) {
    return {.post = post_over_http,
            // Time runs on from the start, so that setting the machine's clock does not move the deadline.
            .now = [wall = wall_time(), steady = steady_time()] { return wall + (steady_time() - steady); },
            .sleep = [](Duration pause) { std::this_thread::sleep_for(pause); },
            .print = std::move(print)};
}

} // namespace loops::guest::agent
