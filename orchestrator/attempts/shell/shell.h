#pragma once

#include "attempts/shell/relay.h"
#include "store/store.h"

namespace loops::attempts {

/// A task's running attempt, or a job's if it has just one.
Attempt running_attempt(Store& store, std::string_view card);

/// Runs a shell beside the attempt's agent, with its environment, and gives the shell's exit code.
int open_shell(const Home& home, const Attempt& attempt, Console console);

} // namespace loops::attempts
