#pragma once

#include "base/result.h"

namespace loops::formats {

/// The .env file `text` with `name` set: on each line that has it, else on a new one. The result is read
/// back, and an edit that would say anything else fails.
Result<std::string> with_variable(const std::string& text, const std::string& name, const std::string& value);

} // namespace loops::formats
