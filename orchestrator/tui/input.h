#pragma once

#include "tui/state.h"

namespace loops::tui {

/// Takes one key, and gives what is to be done to the home, if anything.
std::optional<Request> press(State& state, const Snapshot& snapshot, Key pressed);

/// Shows why an action was refused, and puts what was typed for it back on the line.
void refuse(State& state, const Request& action, const std::string& reason);

} // namespace loops::tui
