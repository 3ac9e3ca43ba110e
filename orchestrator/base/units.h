#pragma once

#include "base/clock.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loops::inline base {

using Bytes = std::uint64_t;
constexpr Bytes kib = 1024;
constexpr Bytes mib = 1024 * kib;
constexpr Bytes gib = 1024 * mib;

using Usd = double;

/// "1536m", "1.5 GB", "2GiB": binary multiples, as Docker reads them. The unit is required.
std::optional<Bytes> parse_size(std::string_view text);

/// "30s", "1h30m", "250ms", "2 days". The unit is required, except for "0".
std::optional<Duration> parse_duration(std::string_view text);

std::string size_text(Bytes size);
std::string duration_text(Duration duration);
std::string usd_text(Usd amount);

} // namespace loops::inline base
