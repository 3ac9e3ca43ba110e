#include "cli/terminal.h"

#include "base/enums.h"
#include "base/files.h"
#include "base/json.h"
#include "base/secrets.h"
#include "report/markdown.h"
#include "views/documents.h"

#include <cerrno>
#include <cstdlib>
#include <fmt/core.h>
#include <unistd.h>

namespace loops::cli {
namespace {

constexpr auto colour_codes = names("0", "1", "2", "34", "32", "36", "33", "31"); // By Tone.

std::string safe_text(std::string_view text) { return masked(printable(text)); }

bool wants_colour(int fd) {
    const char* terminal = std::getenv("TERM");
    return isatty(fd) != 0 && !tui::colour_is_refused() && terminal != nullptr &&
           std::string_view(terminal) != "dumb";
}

} // namespace

Output::Output(int fd) : fd_(fd), coloured_(wants_colour(fd)) {}

void Output::write(std::string_view text) const { send(safe_text(text)); }

void Output::line(const Line& spans) const {
    std::string bytes;
    for (const auto& [text, tone] : spans) {
        const std::string safe = safe_text(text);
        const std::string_view code = colour_codes.at(static_cast<std::size_t>(tone));
        bytes += coloured_ && tone != Tone::plain ? fmt::format("\x1b[{}m{}\x1b[0m", code, safe) : safe;
    }
    send(bytes + '\n');
}

void Output::indented(std::string_view text, std::size_t indent, Tone tone) const {
    for (const std::string& part : split(safe_text(trim(text)), '\n')) {
        say(part.empty() ? part : std::string(indent, ' ') + part, tone);
    }
}

void Output::table(std::vector<Line> rows, std::size_t indent) const {
    for (const Line& row : aligned(std::move(rows), indent)) {
        line(row);
    }
}

// Masked before it is escaped, which would disguise a secret with a quote or a backslash in it.
void Output::json(const Json& document, int indent) const {
    write(json_text(views::masked_document(document), indent) + '\n');
}

void Output::send(std::string_view bytes) const {
    const auto written = write_all(fd_, bytes);
    if (written || fd_ == STDERR_FILENO) {
        return;
    }
    if (errno == EPIPE) {
        throw ReaderGone();
    }
    written.value();
}

const Output& out() {
    static const Output output(STDOUT_FILENO);
    return output;
}

const Output& err() {
    static const Output output(STDERR_FILENO);
    return output;
}

std::vector<Line> aligned(std::vector<Line> rows, std::size_t indent) {
    std::vector<Strings> cells;
    for (Line& row : rows) {
        while (!row.empty() && row.back().text.empty()) {
            row.pop_back();
        }
        Strings& texts = cells.emplace_back();
        for (Span& cell : row) {
            cell.text = one_line(masked(cell.text), 300);
            texts.push_back(cell.text);
        }
    }
    report::pad_columns(cells);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        for (std::size_t column = 0; column + 1 < rows[i].size(); ++column) {
            rows[i][column].text = cells[i][column].empty() ? "" : cells[i][column] + "  ";
        }
        rows[i].insert(rows[i].begin(), {std::string(indent, ' ')});
    }
    return rows;
}

} // namespace loops::cli
