#include "tui/grid.h"

#include "base/secrets.h"

#include <clocale>
#include <cwchar>

namespace loops::tui {
namespace {

constexpr int tab_width = 4;

struct Glyph {
    std::string_view text;
    int width = 1;
};

/// Direction marks, joiners and presentation selectors: terminals disagree on what they do to a row.
bool unsettles_a_row(wchar_t code) {
    return (code >= 0x200b && code <= 0x200f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2060 && code <= 0x2069) || (code >= 0xfe00 && code <= 0xfe0f);
}

/// Takes the first character off printable text.
Glyph take_glyph(std::string_view& text) {
    auto code = static_cast<wchar_t>(static_cast<unsigned char>(text.front()));
    std::size_t size = 1;
    if (code >= 0x80) {
        use_utf8();
        std::mbstate_t state{};
        size = std::mbrtowc(&code, text.data(), text.size(), &state);
        size = size > text.size() ? 1 : size;
    }
    const std::string_view bytes = text.substr(0, size);
    text.remove_prefix(size);
    if (code < 0x80) {
        return {code < ' ' ? " " : bytes, 1};
    }
    if (unsettles_a_row(code)) {
        return {"", 0};
    }
    const int width = wcwidth(code);
    return width < 0 ? Glyph{"?", 1} : Glyph{bytes, width};
}

void wrap_line(std::string_view line, int width, Strings& rows) {
    do {
        std::string_view rest = line;
        std::size_t end = 0;
        std::size_t after_space = 0;
        for (int used = 0; !rest.empty();) {
            const Glyph glyph = take_glyph(rest);
            used += glyph.width;
            if (used > width && end > 0) {
                end = glyph.text != " " && after_space > end / 2 ? after_space : end;
                break;
            }
            end = line.size() - rest.size();
            after_space = glyph.text == " " ? end : after_space;
        }
        rows.emplace_back(line.substr(0, end));
        line.remove_prefix(line.substr(end).starts_with(' ') ? end + 1 : end);
    } while (!line.empty());
}

} // namespace

void use_utf8() { [[maybe_unused]] static const char* const once = std::setlocale(LC_CTYPE, "C.UTF-8"); }

int width_of(std::string_view text) {
    const std::string clean = printable(text);
    int width = 0;
    for (std::string_view rest = clean; !rest.empty();) {
        width += take_glyph(rest).width;
    }
    return width;
}

std::string fitted(std::string_view text, int width) {
    Grid grid({width, 1});
    grid.put({0, 0, width, 1}, {{std::string(text)}});
    return grid.row_text(0);
}

Strings wrapped(std::string_view text, int width) {
    Strings rows;
    std::string clean = replace_all(masked(printable(text)), "\t", std::string(tab_width, ' '));
    if (clean.ends_with('\n')) {
        clean.pop_back();
    }
    for (const std::string& line : text.empty() ? Strings{} : split(clean, '\n')) {
        wrap_line(line, width, rows);
    }
    return rows;
}

Grid::Grid(Size size) : size_{std::max(size.width, 0), std::max(size.height, 0)} {
    cells_.resize(index(0, size_.height));
}

std::size_t Grid::index(int x, int y) const {
    return (static_cast<std::size_t>(y) * static_cast<std::size_t>(size_.width)) +
           static_cast<std::size_t>(x);
}

std::string Grid::row_text(int y) const {
    std::string text;
    for (int x = 0; x < size_.width; ++x) {
        text += at(x, y).text;
    }
    return text;
}

int Grid::put(Box box, const Line& line) {
    const int room = std::min(box.width, size_.width - box.x);
    if (room <= 0 || box.x < 0 || box.y < 0 || box.y >= size_.height) {
        return 0;
    }
    std::vector<Cell> row;
    for (const Span& span : line) {
        const std::string clean = masked(printable(span.text));
        for (std::string_view rest = clean; !rest.empty() && count(row) <= room;) {
            const Glyph glyph = take_glyph(rest);
            if (glyph.width > 0) {
                row.push_back({std::string(glyph.text), span.tone});
                row.insert(row.end(), static_cast<std::size_t>(glyph.width - 1), {"", span.tone});
            } else if (!row.empty()) {
                row[row.size() - (row.back().text.empty() ? 2 : 1)].text += glyph.text;
            }
        }
    }
    if (count(row) > room) {
        row.resize(static_cast<std::size_t>(room));
        if (row.back().text.empty()) {
            row.pop_back();
        }
        row.back().text = "…";
    }
    for (int x = box.x; Cell& cell : row) {
        cells_[index(x++, box.y)] = std::move(cell);
    }
    return count(row);
}

void Grid::mark(Box box, Mark mark) {
    for (int y = std::max(box.y, 0); y < std::min(box.y + box.height, size_.height); ++y) {
        for (int x = std::max(box.x, 0); x < std::min(box.x + box.width, size_.width); ++x) {
            cells_[index(x, y)].mark = mark;
        }
    }
}

} // namespace loops::tui
