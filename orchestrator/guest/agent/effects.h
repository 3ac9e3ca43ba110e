#pragma once

#include "base/clock.h"
#include "guest/agent/transport.h"

#include <functional>

namespace loops::guest::agent {

/// The network, the clock and the transcript, so that tests can stand in for them.
struct Effects {
    std::function<Result<Response>(const Post&)> post;
    std::function<Time()> now;
    std::function<void(Duration)> sleep;
    std::function<void(std::string_view)> print; // Adds the line end.
};

Effects real_effects(std::function<void(std::string_view)> print);

} // namespace loops::guest::agent
