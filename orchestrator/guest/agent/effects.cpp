#include "guest/agent/effects.h"

#include <thread>

namespace loops::guest::agent {

Effects real_effects(std::function<void(std::string_view)> print) {
    return {.post = post_over_http,
            .now = wall_time,
            .sleep = [](Duration pause) { std::this_thread::sleep_for(pause); },
            .print = std::move(print)};
}

} // namespace loops::guest::agent
