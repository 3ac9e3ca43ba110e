#include "llm/chat_lines.h"

namespace loops::llm {

LineRange line_range(const Arguments& arguments) {
    const LineRange usual;
    return {arguments.count("first_line").value_or(usual.first),
            arguments.count("lines").value_or(usual.count)};
}

Result<std::string> numbered_lines(std::string_view text, LineRange range, std::size_t text_limit) {
    if (text.empty()) {
        return "[the file is empty]";
    }
    if (has(text.substr(0, 8000), '\0')) {
        return bad_input("This is a binary file, which `read` cannot show.");
    }
    const std::size_t total =
        1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, text.size() - 1), '\n'));
    if (range.first > total) {
        return bad_input("The file has only " + count_of(total, "line") + ".");
    }
    const std::size_t longest_line = std::min<std::size_t>(2000, text_limit);
    std::string shown;
    std::size_t number = 1;
    for (; number <= total && number < range.first + range.count && shown.size() < text_limit; ++number) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        if (number >= range.first) {
            shown.append(std::to_string(number)).append("\t").append(head(line, longest_line)).append("\n");
            shown += line.size() > longest_line ? "[that line is cut short]\n" : "";
        }
    }
    if (number <= total) {
        shown +=
            "[the file goes on from line " + std::to_string(number) + " to " + std::to_string(total) + "]";
    }
    return shown;
}

} // namespace loops::llm
