#include "report/markdown.h"

#include "base/secrets.h"

#include <cctype>
#include <clocale>
#include <cwchar>
#include <fmt/core.h>

namespace loops::report {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_word_letter(std::string_view text, std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

/// The length of the code span at `at`, or 0. One that would be markup if a renderer missed its
/// backticks does not count.
std::size_t plain_span_size(std::string_view line, std::size_t at) {
    if (line[at] != '`' || (at > 0 && line[at - 1] != ' ')) {
        return 0;
    }
    const auto end = line.find_first_of("`<[\\", at + 1);
    const bool closed = end != npos && end > at + 1 && line[end] == '`';
    return closed && !line.substr(end + 1).starts_with('`') ? end + 1 - at : 0;
}

bool is_markup(std::string_view line, std::size_t at) {
    switch (line[at]) {
    case '_': return at == 0 || !is_word_letter(line, at - 1) || !is_word_letter(line, at + 1);
    case '&': return !line.substr(at + 1).starts_with(' ');
    case '#': return at == 0 || at + 1 == line.size();
    case '-': return at == 0 && !line.starts_with("- ");
    case '/': // GitLab runs a line that begins with a slash as a command.
    case '>':
    case '=':
    case '+': return at == 0;
    default: return contains("\\`*[]<~", line.substr(at, 1));
    }
}

/// The cells that it takes in a terminal, where a Chinese character takes two and an accent none.
std::size_t columns_of(std::string_view text) {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr); // NOLINT(misc-misplaced-const)
    locale_t before = uselocale(utf8);
    std::size_t columns = 0;
    for (std::mbstate_t state{}; !text.empty();) {
        wchar_t letter = 0;
        const std::size_t size = std::mbrtowc(&letter, text.data(), text.size(), &state);
        const bool is_read = size > 0 && size <= text.size();
        columns += is_read ? static_cast<std::size_t>(std::abs(wcwidth(letter))) : 1;
        text.remove_prefix(is_read ? size : 1);
        state = {};
    }
    uselocale(before);
    return columns;
}

} // namespace

std::string md_text(std::string_view text, std::size_t size) {
    const std::string line = one_line(masked(std::string(text)), size);
    std::string result;
    for (std::size_t at = 0; at < line.size();) {
        if (const std::size_t span = plain_span_size(line, at)) {
            result.append(line, at, span);
            at += span;
        } else {
            result.append(is_markup(line, at) ? "\\" : "").push_back(line[at]);
            ++at;
        }
    }
    return result;
}

std::string md_code(std::string_view text) {
    const std::string line = one_line(masked(std::string(text)), 1000);
    std::string fence = "`";
    while (contains(line, fence)) {
        fence += '`';
    }
    return line.empty() ? line : fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line);
}

std::string md_quote(std::string_view text, std::size_t size) {
    const std::string whole = printable(masked(std::string(trim(text))));
    const Strings lines = split(std::string(head(whole, size)) + (whole.size() > size ? "…" : ""), '\n');
    std::string result;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string line = md_text(lines[i], size + 3);
        const bool breaks = !line.empty() && i + 1 < lines.size() && !trim(lines[i + 1]).empty();
        result += line.empty() ? ">\n" : fmt::format("> {}{}\n", line, breaks ? "  " : "");
    }
    return result.empty() ? result : result + '\n';
}

std::string md_output(std::string_view text, std::size_t size) {
    const std::string whole = printable(masked(std::string(trim(text))));
    std::string fence = "```";
    while (contains(whole, fence)) {
        fence += '`';
    }
    return whole.empty() ? whole : fmt::format("{0}text\n{1}\n{0}\n\n", fence, tail(whole, size));
}

std::string md_list(const Strings& items, std::size_t limit) {
    std::string result;
    for (std::size_t i = 0; i < std::min(items.size(), limit); ++i) {
        result += fmt::format("- {}\n", items[i]);
    }
    if (items.size() > limit) {
        result += fmt::format("- and {} more\n", items.size() - limit);
    }
    return result.empty() ? result : result + '\n';
}

std::string md_table(std::vector<Strings> rows) {
    for (Strings& row : rows) {
        for (std::string& cell : row) {
            cell = replace_all(cell, "|", "\\|");
        }
    }
    rows.insert(rows.begin() + 1, Strings(rows[0].size(), "-"));
    pad_columns(rows);
    for (std::string& rule : rows[1]) {
        std::ranges::fill(rule, '-');
    }
    std::string result;
    for (const Strings& row : rows) {
        result += fmt::format("| {} |\n", join(row, " | "));
    }
    return result + '\n';
}

std::string md_section(std::string_view heading, const std::string& content) {
    return content.empty() ? content : fmt::format("## {}\n\n{}", heading, content);
}

std::string mermaid_text(std::string_view text, std::size_t size) {
    std::string result;
    for (const char letter : one_line(masked(std::string(text)), size)) {
        const bool plain =
            std::ispunct(static_cast<unsigned char>(letter)) == 0 || contains(".,-+/'?!", {&letter, 1});
        result += plain ? std::string(1, letter) : fmt::format("#{};", static_cast<int>(letter));
    }
    return result;
}

void pad_columns(std::vector<Strings>& rows) {
    std::vector<std::size_t> widths;
    for (const Strings& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], columns_of(row[i]));
        }
    }
    for (Strings& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            row[i].append(widths[i] - columns_of(row[i]), ' ');
        }
    }
}

} // namespace loops::report
