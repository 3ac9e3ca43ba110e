#pragma once

// A screen as data. Text gets onto it only through `Grid::put`, which lets no control character in.

#include "base/text.h"
#include "tui/tones.h"

#include <cstdint>

namespace loops::tui {

/// `chosen` is the selection of a pane that does not have the focus.
enum class Mark : std::uint8_t { none, bar, chosen, cursor };

struct Cell {
    std::string text = " "; // A character with its accents; "" for the second half of a wide one.
    Tone tone = Tone::plain;
    Mark mark = Mark::none;
};

struct Size {
    int width = 80;
    int height = 24;
};

struct Box {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    [[nodiscard]] Box row(int number) const { return {x, y + number, width, 1}; }
    [[nodiscard]] Box from(int column) const { return {x + column, y, width - column, height}; }
};

class Grid {
public:
    explicit Grid(Size size);

    [[nodiscard]] Size size() const { return size_; }
    [[nodiscard]] const Cell& at(int x, int y) const { return cells_.at(index(x, y)); }
    [[nodiscard]] std::string row_text(int y) const;

    /// Writes in the first row of `box`, ending in an ellipsis if it does not fit. Gives the columns used.
    int put(Box box, const Line& line);
    void mark(Box box, Mark mark);

private:
    [[nodiscard]] std::size_t index(int x, int y) const;

    Size size_;
    std::vector<Cell> cells_;
};

int count(const auto& items) { return static_cast<int>(items.size()); }
const auto& nth(const auto& items, int place) { return items.at(static_cast<std::size_t>(place)); }

/// Has the C library read and measure text as UTF-8, whatever locale SSH brought along.
void use_utf8();

/// In columns.
int width_of(std::string_view text);

/// Cut or filled to exactly that many columns.
std::string fitted(std::string_view text, int width);

/// Printable rows of at most `width` columns, broken between words where possible.
Strings wrapped(std::string_view text, int width);

} // namespace loops::tui
