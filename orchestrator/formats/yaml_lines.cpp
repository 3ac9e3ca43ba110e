#include "base/json.h"
#include "formats/yaml_text.h"

#include <cctype>

namespace loops::formats {
namespace {

/// With quotes, unless it is plainly safe without. JSON's strings are YAML's too.
std::string yaml_scalar(const std::string& text) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains(" _-./=@:+~", std::string(1, static_cast<char>(letter)));
    };
    const bool is_bare = !text.empty() && trim(text) == text && !contains("-=@:+~", text.substr(0, 1)) &&
                         std::ranges::all_of(text, is_plain) && !contains(text + ' ', ": ") &&
                         lower(text) != "null" && !text.starts_with("...");
    return is_bare ? text : json_text(text);
}

bool fits_block(const std::string& text) {
    return contains(text, "\n") && trim(text) == text && printable(text) == text;
}

} // namespace

Strings yaml_lines(const std::string& key, const Json& value, std::size_t indent, std::size_t step) {
    Strings lines{std::string(indent, ' ') + yaml_scalar(key) + ':'};
    if (value.is_object() && !value.empty()) {
        for (const auto& [name, inner] : value.items()) {
            std::ranges::move(yaml_lines(name, inner, indent + step, step), std::back_inserter(lines));
        }
    } else if (value.is_array()) {
        Strings items;
        std::ranges::transform(value, std::back_inserter(items),
                               [](const Json& item) { return json_text(item); });
        lines[0] += " [" + join(items, ", ") + ']';
    } else if (!value.is_string()) {
        lines[0] += value.is_null() ? "" : ' ' + json_text(value);
    } else if (const auto& text = value.get_ref<const std::string&>(); fits_block(text)) {
        lines[0] += " |-";
        for (const std::string& line : split(text, '\n')) {
            lines.push_back(line.empty() ? "" : std::string(indent + step, ' ') + line);
        }
    } else {
        lines[0] += ' ' + yaml_scalar(text);
    }
    return lines;
}

} // namespace loops::formats
