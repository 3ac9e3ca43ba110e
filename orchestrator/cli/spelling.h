#pragma once

// How the command line spells an operation of commands/operations.h.

#include "cli/verbs.h"
#include "commands/operations.h"

namespace loops::cli {

/// The parameter for each of its inputs, in their order. `words` name the required ones, which are
/// positional; the rest are options. If none is required, a word names the first.
std::vector<Parameter> parameters_of(const commands::Operation& operation, const Strings& words);

/// Its inputs, from what was given for those `parameters`. Throws an Error on failure.
Json inputs_of(const commands::Operation& operation, const std::vector<Parameter>& parameters,
               const Arguments& arguments);

/// A positional ID, for a command that is no operation.
Parameter card_word();

} // namespace loops::cli
