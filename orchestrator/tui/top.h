#pragma once

#include "model/home.h"
#include "tui/tones.h"

namespace loops::tui {

/// Shows the home on the terminal until a person quits. A signal that ends it is raised again once the
/// terminal is restored. Throws if there is no terminal or no board.
void run_top(const Home& home, Theme theme);

} // namespace loops::tui
