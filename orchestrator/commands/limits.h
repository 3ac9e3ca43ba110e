#pragma once

// The commands that lift a limit, and resume what waited for it.

#include "store/transaction.h"

namespace loops::commands {

Result<Reply> budget(Store& store, std::string_view card, const Cap& cap);

/// For the job of `card`, or with an empty `card` for every job.
Result<Reply> allow(Store& store, std::string_view host, std::string_view card);

/// "12.50" or "$12.50"; in tokens "2000000", "2,000,000", "500k" or "2m".
Result<Cap> parse_cap(std::string_view figure, bool in_tokens);

} // namespace loops::commands
