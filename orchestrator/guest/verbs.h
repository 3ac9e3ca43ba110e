#pragma once

// The verbs of loops-guest that have a source file of their own.

#include "base/files.h"
#include "base/text.h"

namespace loops::guest {

/// `loops-guest supervise CONTROL`: carries out the launch in that folder, once, and leaves an exit
/// record. Returns the command's exit code.
int supervise(const fs::path& control);

/// `loops-guest keep RECORD LOG PROGRAM...`: what an engine does for a container, for the runtimes
/// that have none. Returns at once, leaving a detached keeper that runs the program in a clean
/// environment and ends all that it leaves behind. RECORD gets a line with the keeper's identity, and
/// later one with the exit code; if it has a line already, nothing is started.
void keep(const fs::path& record, const fs::path& log, const Strings& program);

/// `loops-guest service PLAN`: runs a service in its container, as sandbox/service_plan.h describes. Returns
/// when it is told to stop.
void keep_service(const std::string& plan);

/// `loops-guest terminal ROWS COLUMNS PROGRAM...`: runs a program on a terminal of its own, which is joined
/// to stdin and stdout, and gives its exit code.
int run_on_terminal(const Strings& words);

/// `loops-guest inspect CONTROL`: prints what sandbox/inside.h describes, for `loops doctor`.
void inspect(const fs::path& control);

/// `loops-guest agent`: the built-in coding agent, working in the current folder on the prompt
/// from stdin. Returns the exit code. See docs/builtin-agent.md for what it reads and writes.
int run_agent();

/// `loops-guest screen`: safe mode as a PreToolUse hook of Claude Code, with the event on stdin.
/// Returns the exit code.
int run_screening_hook();

} // namespace loops::guest
