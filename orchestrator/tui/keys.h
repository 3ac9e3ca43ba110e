#pragma once

namespace loops::tui {

/// A character, or past Unicode's end one of the named keys.
using Key = char32_t;

namespace key {
constexpr Key control(char letter) { return static_cast<Key>(letter - 'a' + 1); }
constexpr Key tab = U'\t';
constexpr Key enter = U'\r';
constexpr Key new_line = U'\n';
constexpr Key escape = 0x1b;
constexpr Key backspace = 0x7f;
constexpr Key up = 0x110000;
constexpr Key down = up + 1;
constexpr Key left = up + 2;
constexpr Key right = up + 3;
constexpr Key page_up = up + 4;
constexpr Key page_down = up + 5;
constexpr Key home = up + 6;
constexpr Key end = up + 7;
constexpr Key back_tab = up + 8;
constexpr Key erase_ahead = up + 9;
constexpr Key paste_begins = up + 10;
constexpr Key paste_ends = up + 11;
} // namespace key

} // namespace loops::tui
