#pragma once

#include "tui/state.h"

namespace loops::tui {

Grid draw(const State& state, const Snapshot& snapshot);

} // namespace loops::tui
