#pragma once

#include "model/home.h"
#include "model/settings.h"

#include <thread>

namespace loops::dispatcher {

/// Applies `keep_results` now and then, on a thread of its own, until the result is dropped.
std::jthread start_retention(const Home& home, const Settings& settings);

} // namespace loops::dispatcher
