#pragma once

namespace loops::guest {

/// `loops-guest screen`: safe mode as a PreToolUse hook of Claude Code, with the event on stdin.
/// Returns the exit code.
int run_screening_hook();

} // namespace loops::guest
