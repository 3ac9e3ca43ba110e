#include "tui/tones.h"

#include <cstdlib>

namespace loops::tui {

Tone tone_of(std::string_view state) {
    if (one_of(state, "done", "no_change", "review")) {
        return Tone::good;
    }
    if (one_of(state, "blocked", "gave_up", "failed", "question")) {
        return Tone::bad;
    }
    if (one_of(state, "crashed", "triage", "conflict", "changes_requested", "interrupted", "approval")) {
        return Tone::uneasy;
    }
    return one_of(state, "todo", "ready", "cancelled", "skipped") ? Tone::faint : Tone::busy;
}

Tone tone_of(Grade grade) { return one_of(grade, Grade::passes, Grade::proven) ? Tone::good : Tone::uneasy; }

Tone patch_tone(std::string_view line) {
    if (line.starts_with("diff ") || line.starts_with("+++ ") || line.starts_with("--- ")) {
        return Tone::strong;
    }
    if (line.starts_with('+') || line.starts_with('-')) {
        return line.starts_with('+') ? Tone::good : Tone::bad;
    }
    return line.starts_with("@@") ? Tone::accent : Tone::plain;
}

bool colour_is_refused() {
    const char* refusal = std::getenv("NO_COLOR");
    return refusal != nullptr && *refusal != '\0';
}

} // namespace loops::tui
