#pragma once

#include "tui/state.h"

namespace loops::tui {

/// The keys that change only what is selected and shown.
void move_about(State& state, const Snapshot& snapshot, Key pressed);

/// Goes to the next row that holds the search text, round the end. `step` is 1 or -1.
void find_next(State& state, const Snapshot& snapshot, int step);

/// Selects the card whose id begins so.
void go_to(State& state, const Snapshot& snapshot, const std::string& prefix);

} // namespace loops::tui
