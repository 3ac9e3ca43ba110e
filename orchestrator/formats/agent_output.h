#pragma once

// Reads what a preset's program wrote, by the preset's rules.

#include "model/preset.h"

namespace loops::formats {

/// Whole lines of stdout as plain text. An event that no rule fits is left out, and other lines stay.
/// Escapes are undone, so mask it afterwards.
std::string transcript_of(const Preset& preset, std::string_view output);

/// How the run ended, by the end of stdout or by the whole of the `result_file`. Empty if it does not say.
std::optional<AgentResult> reported_result(const Preset& preset, std::string_view text);

} // namespace loops::formats
