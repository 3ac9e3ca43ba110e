#pragma once

#include "base/result.h"
#include "model/common.h"

namespace loops::commands {

/// A budget as people type it: "12.50" or "$12.50"; in tokens "2000000", "2,000,000", "500k" or "2m".
Result<Cap> parse_cap(std::string_view figure, bool in_tokens);

} // namespace loops::commands
