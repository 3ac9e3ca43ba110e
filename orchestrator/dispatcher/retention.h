#pragma once

#include "model/config.h"
#include "model/home.h"

#include <memory>
#include <thread>

namespace loops::dispatcher {

/// Applies `keep_results` now and then, on a thread of its own, until the result is dropped.
std::jthread start_retention(const Home& home, const std::shared_ptr<const Config>& config);

} // namespace loops::dispatcher
