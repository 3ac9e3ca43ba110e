#pragma once

#include "base/enums.h"

#include <cstdint>

namespace loops::tui {

/// For the terminal's own background, which is kept.
enum class Theme : std::uint8_t { dark, light };
constexpr auto enum_names(Theme) { return names("dark", "light"); }

} // namespace loops::tui
