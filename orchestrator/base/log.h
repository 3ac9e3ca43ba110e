#pragma once

#include <string_view>

namespace loops::inline base {

/// One line on stderr with the time, secrets masked and control characters removed.
void log_info(std::string_view message);
void log_warning(std::string_view message);

/// Leaves only warnings, for commands that show progress in their own way.
void silence_info();

} // namespace loops::inline base
