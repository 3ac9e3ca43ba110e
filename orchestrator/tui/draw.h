#pragma once

#include "tui/state.h"

namespace loops::tui {

Grid draw(const State& state, const Snapshot& snapshot);

// The three views that `draw` puts between the header and the bottom rows, in panes.cpp.
void draw_board(Grid& grid, const State& state, const Snapshot& snapshot);
void draw_inbox(Grid& grid, const State& state, const Snapshot& snapshot);
void draw_help(Grid& grid, const State& state, const Snapshot& snapshot);

} // namespace loops::tui
