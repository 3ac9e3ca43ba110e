#include "git/config_text.h"

namespace loops::git {
namespace {

char unescaped(char letter) { return letter == 'n' ? '\n' : letter == 't' ? '\t' : letter; }

void skip_line(std::string_view& text) { text.remove_prefix(std::min(text.find('\n'), text.size())); }

/// Takes the text up to the line's end, or up to a character of `ends` that is not in quotes.
std::string take_value(std::string_view& text, std::string_view ends) {
    std::string value;
    std::size_t kept = 0; // What follows is white space outside quotes.
    for (bool is_quoted = false; !text.empty() && text[0] != '\n'; text.remove_prefix(1)) {
        const char next = text[0];
        if (!is_quoted && ends.find(next) != std::string_view::npos) {
            break;
        }
        if (!is_quoted && (next == ' ' || next == '\t')) {
            value.append(value.empty() ? 0 : 1, next);
            continue;
        }
        if (next == '"') {
            is_quoted = !is_quoted;
        } else if (next == '\\' && text.size() > 1) {
            text.remove_prefix(1);
            value.append(text[0] == '\n' ? 0 : 1, unescaped(text[0]));
        } else {
            value += next;
        }
        kept = value.size();
    }
    return value.substr(0, kept);
}

} // namespace

std::vector<Setting> parse_settings(std::string_view text) {
    const std::string plain =
        replace_all(std::string(text.substr(text.starts_with("\uFEFF") ? 3 : 0)), "\r\n", "\n");
    std::vector<Setting> settings;
    Setting next;
    for (std::string_view rest = trim(plain); !rest.empty(); rest = trim(rest)) {
        if (rest.starts_with('[')) {
            rest.remove_prefix(1);
            next.section = lower(take_value(rest, " \t.]"));
            rest.remove_prefix(rest.starts_with('.') ? 1 : 0);
            next.subsection = take_value(rest, "]");
            rest.remove_prefix(rest.starts_with(']') ? 1 : 0);
            continue;
        }
        next.key = lower(take_value(rest, "=#;"));
        if (rest.starts_with('=')) {
            rest.remove_prefix(1);
            next.value = take_value(rest, "#;");
            settings.push_back(next);
        }
        skip_line(rest);
    }
    return settings;
}

std::string quoted_setting(std::string_view text) {
    const std::string line = replace_all(printable(text), "\n", " ");
    return '"' + replace_all(replace_all(line, "\\", "\\\\"), "\"", "\\\"") + '"';
}

} // namespace loops::git
