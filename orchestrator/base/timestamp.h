#pragma once

#include "base/clock.h"

namespace loops::inline base {

/// Reads RFC 3339, such as "2026-06-08T14:00:00.5+02:00".
std::optional<Time> parse_timestamp(const std::string& text);

} // namespace loops::inline base
