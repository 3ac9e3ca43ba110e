#pragma once

#include "base/json_fwd.h"

#include <string_view>

namespace loops::llm {

/// Parses the body of a model request, several times as fast as `parse_json`. Throws `bad_input` for
/// what a provider might read in another way, and for shapes that would take much memory or time.
Json parse_request(std::string_view text);

} // namespace loops::llm
