#pragma once

#include "commands/desk.h"
#include "commands/shell_relay.h"

namespace loops::commands {

/// A task's running attempt, or a job's if it has just one.
Result<Attempt> running_attempt(Desk& desk, std::string_view card);

/// Runs a shell beside the attempt's agent, with its environment, and gives the shell's exit code.
Result<int> open_shell(const Home& home, const Attempt& attempt, Console console);

} // namespace loops::commands
