#pragma once

namespace loops::guest {

/// `loops-guest agent`: the built-in coding agent, working in the current folder on the prompt
/// from stdin. Returns the exit code. See docs/builtin-agent.md for what it reads and writes.
int run_agent();

} // namespace loops::guest
