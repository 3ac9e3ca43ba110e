#pragma once

// What stands between the header and the bottom rows.

#include "tui/state.h"

namespace loops::tui {

void draw_board(Grid& grid, const State& state, const Snapshot& snapshot);
void draw_inbox(Grid& grid, const State& state, const Snapshot& snapshot);
void draw_help(Grid& grid, const State& state, const Snapshot& snapshot);

} // namespace loops::tui
