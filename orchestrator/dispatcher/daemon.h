#pragma once

#include "model/config.h"
#include "model/home.h"

#include <functional>

namespace loops::dispatcher {

/// Whether some process is dispatching for this home.
bool daemon_is_running(const Home& home);

enum class Served : std::uint8_t { finished, interrupted, already_running };

struct ServeOptions {
    /// Asked after each step; true ends the serving. Left empty, it serves until SIGINT or SIGTERM.
    std::function<bool()> finished;
    /// Told of the settings before the first step, and whenever new ones come into force.
    std::function<void(const Config&)> configured = [](const Config&) {};
};

/// Dispatches for a home. Sandboxes that still run at the end are left for the next daemon to
/// adopt. Throws if the settings or the board cannot be read.
Served serve(const Home& home, const ServeOptions& options = {});

} // namespace loops::dispatcher
