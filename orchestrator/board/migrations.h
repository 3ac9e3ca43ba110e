#pragma once

#include "board/database.h"

#include <span>

namespace loops::board {

/// The SQL that takes the board from format N to N + 1. A released one is never edited.
std::span<const char* const> migrations();

/// Applies the `steps` that a board lacks, all or none. An older board is first copied to FILE.format-N.
void upgrade(SQLite::Database& connection, const fs::path& file, std::span<const char* const> steps);

} // namespace loops::board
