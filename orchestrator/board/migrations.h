#pragma once

#include <span>

namespace loops::board {

/// The SQL that takes the board from format N to N + 1. A released one is never edited.
std::span<const char* const> migrations();

} // namespace loops::board
