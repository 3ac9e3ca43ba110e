#pragma once

// Polls the forges for what happens to pull requests and labelled issues. It changes the board as a command
// does.

#include "model/config.h"
#include "model/home.h"

#include <functional>
#include <memory>
#include <thread>

namespace loops::follow {

/// Polls at each `git.check_merged` until the thread is stopped. `wake` is called after a change to the
/// board.
std::jthread start_follower(const Home& home, std::shared_ptr<const Config> config,
                            std::function<void()> wake);

} // namespace loops::follow
