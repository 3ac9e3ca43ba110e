#include "llm/chat_arguments.h"

#include "base/json.h"

#include <map>

namespace loops::llm {
namespace {

using Synonyms = std::map<std::string, Strings>;

const Synonyms& key_synonyms() {
    static const Synonyms all{
        {"command", {"cmd", "script"}},
        {"path", {"file_path", "filePath", "filepath", "file", "filename", "file_name"}},
        {"content", {"contents", "file_text", "text"}},
        {"old_text", {"old_string", "old_str", "oldText", "oldString", "old"}},
        {"new_text", {"new_string", "new_str", "newText", "newString", "new"}},
        {"replace_all", {"replaceAll"}},
        {"first_line", {"offset", "start_line", "line_start"}},
        {"lines", {"limit"}},
        {"summary", {"message"}},
        {"body", {"description"}},
        {"text", {"query", "pattern"}},
    };
    return all;
}

Error wrong_argument(const std::string& key, const std::string& expected) {
    return bad_input("`" + key + "` must be " + expected + ".");
}

/// The value that a text spells in JSON, or else the value itself.
Json unwrapped(const Json& value) {
    return value.is_string() ? parse_json(value.get<std::string>()).value_or(value) : value;
}

/// Models break the lines of a long text where JSON wants \n.
std::string with_escaped_lines(std::string_view json) {
    std::string escaped;
    bool in_text = false;
    for (std::size_t at = 0; at < json.size(); ++at) {
        if (json[at] == '\\') {
            escaped += json.substr(at++, 2);
        } else if (in_text && one_of(json[at], '\n', '\t', '\r')) {
            escaped += json_text(std::string(1, json[at])).substr(1, 2);
        } else {
            in_text = in_text != (json[at] == '"');
            escaped += json[at];
        }
    }
    return escaped;
}

Json list_argument(const Json& given, const std::string& key, Json::value_t type, const char* kind) {
    Json list = given.is_string() && unwrapped(given).is_structured() ? unwrapped(given) : given;
    if (list.is_null() || list == Json("")) {
        return Json::array();
    }
    if (list.type() == type) {
        list = Json::array({list});
    }
    if (!list.is_array() ||
        !std::ranges::all_of(list, [&](const Json& item) { return item.type() == type; })) {
        throw wrong_argument(key, std::string("a list of ") + kind);
    }
    return list;
}

} // namespace

Arguments::Arguments(std::string_view json) {
    json = trim(json);
    if (json.starts_with("```") && json.ends_with("```") && contains(json, "\n")) {
        json = json.substr(json.find('\n'), json.size() - json.find('\n') - 3);
    }
    const auto parsed = parse_json(json.empty() ? "{}" : with_escaped_lines(json));
    Json object = parsed ? unwrapped(*parsed) : Json();
    if (!object.is_object()) {
        throw bad_input("The arguments must be one JSON object. " + (parsed ? "" : parsed.error().message()));
    }
    if (const Json inner = unwrapped(member(object, "arguments")); inner.is_object()) {
        object = inner;
    }
    object_ = std::make_shared<const Json>(std::move(object));
}

const Json& Arguments::at(const std::string& key) const {
    if (const auto others = key_synonyms().find(key);
        others != key_synonyms().end() && member(*object_, key).is_null()) {
        for (const std::string& other : others->second) {
            if (object_->contains(other)) {
                return member(*object_, other);
            }
        }
    }
    return member(*object_, key);
}

std::string Arguments::text(const std::string& key) const {
    const Json& value = at(key);
    // A server that parses a model's own syntax turns the text of a JSON file into an object, and "80" into a
    // number.
    if (value.is_object() && key == "content") {
        return json_text(value, 2) + '\n';
    }
    if (value.is_number_integer() || value.is_boolean()) {
        return json_text(value);
    }
    if (!value.is_string()) {
        throw wrong_argument(key, "given, as a string");
    }
    return value.get<std::string>();
}

std::string Arguments::words(const std::string& key) const {
    std::string value = text(key);
    if (trim(value).empty()) {
        throw wrong_argument(key, "filled in");
    }
    return value;
}

std::string Arguments::optional_text(const std::string& key) const {
    return at(key).is_null() ? "" : text(key);
}

std::string Arguments::command() const {
    if (!at("command").is_array()) {
        return words("command");
    }
    Strings parts = texts("command");
    if (parts.size() > 1) {
        std::ranges::transform(parts, parts.begin(), shell_word);
    }
    return join(parts, " ");
}

std::optional<std::size_t> Arguments::count(const std::string& key) const {
    const Json value = unwrapped(at(key));
    if (value.is_null() || value == Json("") || value == 0) {
        return std::nullopt;
    }
    if (!value.is_number() || value.get<double>() < 0) {
        throw wrong_argument(key, "a number, 1 or more");
    }
    return static_cast<std::size_t>(std::clamp(value.get<double>(), 1.0, 1e9));
}

bool Arguments::flag(const std::string& key) const {
    const std::string word = lower(trim(optional_text(key)));
    if (!one_of(word, "true", "1", "false", "0", "")) {
        throw wrong_argument(key, "true or false");
    }
    return one_of(word, "true", "1");
}

Strings Arguments::texts(const std::string& key) const {
    return list_argument(at(key), key, Json::value_t::string, "strings").get<Strings>();
}

std::vector<Arguments> Arguments::objects(const std::string& key) const {
    std::vector<Arguments> objects;
    for (const Json& item : list_argument(at(key), key, Json::value_t::object, "objects")) {
        objects.emplace_back(json_text(item));
    }
    return objects;
}

std::string tool_meant(std::string_view name) {
    static const Synonyms synonyms{
        {"bash",
         {"shell", "sh", "exec", "run_command", "execute_bash", "run_shell_command", "shell_command"}},
        {"read", {"read_file", "readfile", "view", "view_file", "open_file", "view_image"}},
        {"list", {"ls", "list_files", "list_dir", "list_directory"}},
        {"search", {"grep", "search_files"}},
        {"edit", {"edit_file", "editfile", "str_replace", "replace"}},
        {"write", {"write_file", "writefile", "create_file", "write_to_file"}},
    };
    // Models put a namespace before the name, or a token of their own syntax after it.
    name = name.substr(0, name.find_first_of("<("));
    const std::string plain = lower(trim(name.substr(name.rfind('.') + 1)));
    const auto found =
        std::ranges::find_if(synonyms, [&](const auto& entry) { return has(entry.second, plain); });
    return found == synonyms.end() ? plain : found->first;
}

} // namespace loops::llm
