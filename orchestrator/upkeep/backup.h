#pragma once

#include "board/board.h"
#include "model/home.h"

namespace loops::upkeep {

/// Writes a consistent copy of the board, while it is in use, to a new file that only its owner reads.
/// The commits that the servers may lack go into a table of that copy, so one file restores both.
/// A mirror that cannot be read or repaired is an error, but the file is still written with all else.
void back_up(const Home& home, const fs::path& file);

/// If the board is a restored backup, puts its commits back into the mirrors, and drops them from the board.
void unpack_backup(const Home& home, board::Board& board);

} // namespace loops::upkeep
