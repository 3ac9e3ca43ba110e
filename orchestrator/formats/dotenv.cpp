// No message here quotes the file, because any part of it may be a secret.

#include "formats/config_parts.h"

namespace loops::formats {
namespace {

std::string_view take_line(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
}

/// Takes a quoted value, which may span lines. Empty if its quote is never closed.
std::optional<std::string> take_quoted(std::string_view& rest) {
    const char quote = rest.front();
    std::string value;
    for (std::size_t at = 1; at < rest.size(); ++at) {
        if (rest[at] == quote) {
            rest.remove_prefix(at + 1);
            return value;
        }
        const bool escape = quote == '"' && rest[at] == '\\' && at + 1 < rest.size() &&
                            one_of(rest[at + 1], 'n', '"', '\\', '$');
        at += escape ? 1 : 0;
        value += escape && rest[at] == 'n' ? '\n' : rest[at];
    }
    return std::nullopt;
}

Result<std::string> take_value(std::string_view& rest) {
    const std::string_view start = rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size()));
    if (start.starts_with("“") || start.starts_with("‘")) {
        return bad_input("the value is in curly (smart) quotes; use straight ones, or none");
    }
    if (!start.starts_with('"') && !start.starts_with('\'')) {
        const std::string_view line = take_line(rest);
        return trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
    }
    rest = start;
    const auto value = take_quoted(rest);
    const std::string_view after = trim(take_line(rest));
    if (!value || !(after.empty() || after.starts_with('#'))) {
        return bad_input("the quotes do not enclose the whole value; close them at its end");
    }
    return *value;
}

} // namespace

std::vector<DotenvLine> dotenv_lines(std::string_view text, DotenvDialect dialect) {
    const bool is_compose = dialect == DotenvDialect::compose;
    const std::string source = source_text(text);
    std::vector<DotenvLine> lines;
    for (std::string_view rest = source; !rest.empty();) {
        const std::size_t start = source.size() - rest.size();
        const std::string_view line = take_line(rest);
        if (trim(line).empty() || trim(line).starts_with('#') || (is_compose && !contains(line, "="))) {
            continue;
        }
        const auto sign = line.find('=');
        std::string_view name = trim(line.substr(0, sign));
        name = trim(name.substr(name.starts_with("export ") || name.starts_with("export\t") ? 7 : 0));
        if (sign == std::string_view::npos ||
            !variable_name(is_compose ? replace_all(replace_all(std::string(name), ".", "_"), "-", "_")
                                      : std::string(name))) {
            throw fault_at(line_at(source, start),
                           "expected NAME=value, with letters, digits and _ in the name");
        }
        rest = std::string_view(source).substr(start + sign + 1);
        const auto value = take_value(rest);
        if (!value) {
            throw fault_at(line_at(source, start), value.error().message());
        }
        lines.push_back({std::string(name), *value, trim(line.substr(sign + 1)).starts_with('\'')});
    }
    return lines;
}

Variables read_dotenv(std::string_view text) {
    Variables variables;
    for (DotenvLine& line : dotenv_lines(text, DotenvDialect::own)) {
        variables[line.name] = std::move(line.value);
    }
    return variables;
}

} // namespace loops::formats
