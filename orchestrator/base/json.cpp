#include "base/json.h"

namespace loops::inline base {
namespace {

bool nests_too_deeply(std::string_view text) {
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size() && depth <= 128; ++i) {
        const char letter = text[i];
        if (quoted) {
            i += letter == '\\' ? 1 : 0;
            quoted = letter != '"';
        } else {
            quoted = letter == '"';
            depth += letter == '[' || letter == '{' ? 1 : 0;
            depth -= letter == ']' || letter == '}' ? 1 : 0;
        }
    }
    return depth > 128;
}

} // namespace

std::string json_text(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Result<Json> parse_json(std::string_view text) {
    if (nests_too_deeply(text)) {
        return bad_input("the JSON is nested too deeply");
    }
    try {
        return Json::parse(text);
    } catch (const Json::exception& error) {
        return bad_input(error.what());
    }
}

const Json& member(const Json& object, std::string_view key) {
    static const Json missing;
    const auto found = object.find(key);
    return found == object.end() ? missing : *found;
}

std::string text_member(const Json& object, std::string_view key) {
    const Json& value = member(object, key);
    return value.is_string() ? value.get<std::string>() : std::string();
}

} // namespace loops::inline base
