#pragma once

#include "model/home.h"

namespace loops::commands {

/// Writes a consistent copy of the board, while it is in use, to a new file that only its owner reads.
Result<void> back_up(const Home& home, const fs::path& file);

} // namespace loops::commands
