#include "git/attribute_text.h"

#include "base/text.h"

#include <charconv>

namespace loops::git {
namespace {

/// `line` begins after the opening quote.
std::string unquoted_line(std::string_view line) {
    std::string pattern;
    while (!line.empty() && line.front() != '"') {
        char letter = line.front();
        std::size_t length = 1;
        if (unsigned char code = 0; letter == '\\' && line.size() > 3 &&
                                    std::from_chars(&line[1], &line[1] + 3, code, 8).ptr == &line[1] + 3) {
            letter = static_cast<char>(code);
            length = 4;
        } else if (letter == '\\' && line.size() > 1) {
            letter = contains("tnr", line.substr(1, 1)) ? ' ' : line[1];
            length = 2;
        }
        pattern += contains(" \t\n\r", {&letter, 1}) ? "[[:space:]]" : std::string(1, letter);
        line.remove_prefix(length);
    }
    return pattern.append(line.substr(std::min<std::size_t>(1, line.size())));
}

} // namespace

std::string with_unquoted_patterns(std::string_view attributes) {
    Strings lines = split(attributes, '\n');
    for (std::string& line : lines) {
        if (const std::string_view text = trim(line); text.starts_with('"')) {
            line = unquoted_line(text.substr(1));
        }
    }
    return join(lines, "\n");
}

std::string with_bare_idents(std::string_view content) {
    constexpr std::string_view opening = "$Id";
    std::string result;
    for (auto at = content.find(opening); at != std::string_view::npos; at = content.find(opening)) {
        const std::string_view rest = content.substr(at + opening.size());
        const auto end = rest.starts_with('$') || rest.starts_with(':') ? rest.find_first_of("$\n")
                                                                        : std::string_view::npos;
        const bool is_ident = end != std::string_view::npos && rest[end] == '$';
        result.append(content.substr(0, at)).append(is_ident ? "$Id$" : opening);
        content = rest.substr(is_ident ? end + 1 : 0);
    }
    return result.append(content);
}

} // namespace loops::git
