#include "guest/agent/arguments.h"

#include "base/json.h"

namespace loops::guest::agent {
namespace {

Error wrong_argument(const std::string& key, const std::string& expected) {
    return bad_input("`" + key + "` must be " + expected + ".");
}

const Json& list_argument(const Json& object, const std::string& key, Json::value_t type, const char* kind) {
    const Json& list = member(object, key);
    const auto fits = [&](const Json& item) { return item.type() == type; };
    if (!list.is_null() && !(list.is_array() && std::all_of(list.begin(), list.end(), fits))) {
        throw wrong_argument(key, std::string("a list of ") + kind);
    }
    return list;
}

} // namespace

Arguments::Arguments(std::string_view json) {
    auto parsed = parse_json(json);
    if (!parsed || !parsed->is_object()) {
        throw bad_input("The arguments must be one JSON object. " + (parsed ? "" : parsed.error().message()));
    }
    object_ = std::make_shared<const Json>(std::move(*parsed));
}

std::string Arguments::text(const std::string& key) const {
    if (!member(*object_, key).is_string()) {
        throw wrong_argument(key, "given, as a string");
    }
    return text_member(*object_, key);
}

std::string Arguments::words(const std::string& key) const {
    std::string value = text(key);
    if (trim(value).empty()) {
        throw wrong_argument(key, "filled in");
    }
    return value;
}

std::string Arguments::optional_text(const std::string& key) const {
    return member(*object_, key).is_null() ? "" : text(key);
}

std::optional<std::size_t> Arguments::count(const std::string& key) const {
    const Json& value = member(*object_, key);
    if (value.is_null()) {
        return std::nullopt;
    }
    if (!value.is_number() || value.get<double>() < 1) {
        throw wrong_argument(key, "a number, 1 or more");
    }
    return static_cast<std::size_t>(std::min(value.get<double>(), 1e9));
}

bool Arguments::flag(const std::string& key) const {
    const Json& value = member(*object_, key);
    if (!value.is_null() && !value.is_boolean()) {
        throw wrong_argument(key, "true or false");
    }
    return value.is_boolean() && value.get<bool>();
}

Strings Arguments::texts(const std::string& key) const {
    const Json& list = list_argument(*object_, key, Json::value_t::string, "strings");
    return list.is_null() ? Strings() : list.get<Strings>();
}

std::vector<Arguments> Arguments::objects(const std::string& key) const {
    std::vector<Arguments> objects;
    for (const Json& item : list_argument(*object_, key, Json::value_t::object, "objects")) {
        objects.emplace_back(json_text(item));
    }
    return objects;
}

} // namespace loops::guest::agent
