#include "base/events.h"

#include "base/json.h"
#include "base/text.h"

#include <charconv>

namespace loops::inline base {

const Json& value_at(const Json& event, std::string_view path) {
    const Json* value = &event;
    for (const std::string& step : split(path, '.')) {
        std::size_t index = 0;
        const bool is_index =
            std::from_chars(step.data(), step.data() + step.size(), index).ec == std::errc();
        value =
            is_index && value->is_array() && index < value->size() ? &(*value)[index] : &member(*value, step);
    }
    return *value;
}

bool event_matches(const Json& event, const std::map<std::string, std::string>& pattern) {
    return event.is_object() && std::ranges::all_of(pattern, [&](const auto& wanted) {
               const Json& value = value_at(event, wanted.first);
               if (value.is_string()) {
                   return value.get_ref<const std::string&>() == wanted.second;
               }
               return value.is_null() ? wanted.second.empty() : json_text(value) == wanted.second;
           });
}

Json event_on(std::string_view line) {
    return line.starts_with('{') ? parse_json(line).value_or(Json()) : Json();
}

Json last_event(std::string_view output) {
    while (!output.empty()) {
        const std::size_t start = output.rfind('\n') + 1;
        if (Json event = event_on(output.substr(start)); !event.is_null()) {
            return event;
        }
        output = output.substr(0, start == 0 ? 0 : start - 1);
    }
    return {};
}

std::string as_in_event(std::string_view text) {
    const std::string quoted = json_text(text);
    return quoted.substr(1, quoted.size() - 2);
}

} // namespace loops::inline base
