#pragma once

// Programs that report in JSON, an object to a line.

#include "base/json_fwd.h"

#include <map>
#include <string>
#include <string_view>

namespace loops::inline base {

/// The value at a dotted path such as "message.content.0", or null.
const Json& value_at(const Json& event, std::string_view path);

/// Whether each path of `pattern` leads to its text. A missing value counts as "".
bool event_matches(const Json& event, const std::map<std::string, std::string>& pattern);

/// The object on a line, or null if it holds anything else.
Json event_on(std::string_view line);

/// The last event in some output, or null.
Json last_event(std::string_view output);

/// `text` as it stands between the quotes of an event.
std::string as_in_event(std::string_view text);

} // namespace loops::inline base
