#pragma once

// Text with its tones, for `loops top` and for the command line.

#include "base/enums.h"
#include "model/gate.h"
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace loops::tui {

enum class Tone : std::uint8_t { plain, strong, faint, accent, good, busy, uneasy, bad };

/// Suits the tones to the terminal's own background, which is kept.
enum class Theme : std::uint8_t { dark, light };
constexpr auto enum_names(Theme) { return names("dark", "light"); }

struct Span {
    std::string text;
    Tone tone = Tone::plain;
};
using Line = std::vector<Span>;

/// For the name of a card's state or activity, an attempt's outcome, or a kind of item.
Tone tone_of(std::string_view state);
Tone tone_of(Grade grade);
Tone patch_tone(std::string_view line);

/// Whether $NO_COLOR is set.
bool colour_is_refused();

} // namespace loops::tui
