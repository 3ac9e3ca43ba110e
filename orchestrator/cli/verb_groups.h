#pragma once

// The parts of the table of commands. Each is in NAME_commands.cpp, beside its handlers.

#include "cli/verbs.h"

namespace loops::cli {

std::vector<Verb> setup_verbs();
std::vector<Verb> work_verbs();
std::vector<Verb> read_verbs();
std::vector<Verb> steer_verbs();
std::vector<Verb> session_verbs();
std::vector<Verb> upkeep_verbs();
std::vector<Verb> reference_verbs();

/// One of `setup_verbs`, in trial_command.cpp.
Verb trial_verb();

} // namespace loops::cli
