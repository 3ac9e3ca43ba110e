#include "commands/operations.h"

#include "base/json.h"
#include "commands/operation_parts.h"
#include "views/documents.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

bool is_input_text(const Json& value) {
    return value.is_string() && value.get_ref<const std::string&>().find('\0') == std::string::npos;
}

bool fits_input(const Json& value, InputType type) {
    switch (type) {
    case InputType::text: return is_input_text(value);
    case InputType::flag: return value.is_boolean();
    case InputType::whole:
        return value.is_number_integer() && value.get<double>() >= 0 && value.get<double>() < 1e15;
    case InputType::number: return value.is_number();
    case InputType::texts: return value.is_array() && std::all_of(value.begin(), value.end(), is_input_text);
    }
    return false;
}

/// Gives the inputs without their nulls, which stand for inputs that are left out.
Json checked_inputs(const Operation& operation, const Json& given) {
    constexpr auto expected = names("text with no NUL", "true or false", "a whole number from 0 to 10^15",
                                    "a number", "a list of texts");
    if (!given.is_object() && !given.is_null()) {
        throw bad_input("expected a JSON object");
    }
    Json kept = Json::object();
    Strings known;
    for (const Input& input : operation.inputs) {
        known.push_back(input.name);
        const Json& value = member(given, input.name);
        if (value.is_null() && input.required) {
            throw bad_input(input.name + " is missing");
        }
        if (!value.is_null() && !fits_input(value, input.type)) {
            throw bad_input(fmt::format("{}: expected {}", input.name,
                                        expected.at(static_cast<std::size_t>(input.type))));
        }
        if (!value.is_null()) {
            kept[input.name] = value;
        }
    }
    for (const auto& entry : given.items()) {
        if (!has(known, entry.key())) {
            throw bad_input(fmt::format("\"{}\" is not an input here; it takes {}", one_line(entry.key(), 60),
                                        known.empty() ? "none" : join(known, ", ")));
        }
    }
    return kept;
}

} // namespace

const Operation& operation_named(std::string_view name) {
    static const std::array parts{reading_operations(),  diff_operations(), work_operations(),
                                  steering_operations(), task_operations(), limit_operations(),
                                  role_operations()};
    for (const std::vector<Operation>& part : parts) {
        if (const auto found = std::ranges::find(part, name, &Operation::name); found != part.end()) {
            return *found;
        }
    }
    throw Error(fmt::format("there is no operation {}", name));
}

Result<Json> parse_request(std::string_view text) {
    constexpr int most_keys = 1000;
    std::vector<int> keys{0}; // Of each object that is open.
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '"') {
            in_string = !in_string;
        } else if (in_string) {
            at += byte == '\\' ? 1 : 0;
        } else if (byte == '{') {
            keys.push_back(0);
        } else if (byte == '}' && keys.size() > 1) {
            keys.pop_back();
        } else if (byte == ':' && ++keys.back() > most_keys) {
            return bad_input(fmt::format("an object has more than the limit of {} keys", most_keys));
        }
    }
    return parse_json(text);
}

Json perform(const Operation& operation, const Home& home, const Json& given) {
    const Json inputs = checked_inputs(operation, given);
    Store store(home);
    return views::masked_document(operation.run(store, inputs));
}

Json perform(std::string_view operation, Store& store, const Json& given) {
    const Operation& named = operation_named(operation);
    return views::masked_document(named.run(store, checked_inputs(named, given)));
}

std::optional<std::string> given_text(const Json& given, const char* key) {
    return given.contains(key) ? std::optional(text_member(given, key)) : std::nullopt;
}

std::size_t given_count(const Json& given, const char* key, std::size_t usual, std::size_t most) {
    const std::size_t count = given.value(key, usual);
    if (count < 1 || count > most) {
        throw bad_input(fmt::format("{}: expected a number from 1 to {}", key, most));
    }
    return count;
}

CardId given_card(Store& store, const Json& given, const char* key) {
    return store.find(text_member(given, key));
}

Json steer(Store& store, const Json& given, const std::string& note, const Decision& decide) {
    return views::document(transact(store, [&](Reply& reply) {
        const CardId card = given_card(store, given);
        save_steered(store, decide(store.work(card.job), card, reply), note, reply);
    }));
}

} // namespace loops::commands
