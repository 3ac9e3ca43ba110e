#pragma once

// Slow to compile: headers include base/json_fwd.h instead.
#include "base/json_fwd.h"
#include "base/result.h"

#include <nlohmann/json.hpp>

namespace loops::inline base {

/// JSON text. Bytes that are not UTF-8 are replaced, where `Json::dump` would throw.
std::string json_text(const Json& value, int indent = -1);

/// Parses text from a program. Refuses nesting past 128 levels, which would overflow the stack.
Result<Json> parse_json(std::string_view text);

/// A member of an object, or null if there is no such object or member.
const Json& member(const Json& object, std::string_view key);

/// A member that is a string, else "".
std::string text_member(const Json& object, std::string_view key);

} // namespace loops::inline base
