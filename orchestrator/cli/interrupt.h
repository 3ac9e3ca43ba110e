#pragma once

#include <stop_token>
#include <thread>

namespace loops::cli {

/// Turns the first Ctrl-C into a request to stop, so that the work can clear up.
std::jthread watch_for_interrupt(const std::stop_source& work);

} // namespace loops::cli
