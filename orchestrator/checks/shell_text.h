#pragma once

// A rough reading of shell scripts and makefiles: enough to see what they call, and no more.

#include "base/text.h"

namespace loops::checks {

struct Call {
    Strings words;         // Without quotes, redirections, and words such as `if`, `env` and `NAME=value`.
    bool captured = false; // Its output goes to a pipe, a file or a substitution.
};

/// The simple commands of a script, in order.
std::vector<Call> calls_in(std::string_view script);

/// Lines, each with its line end, and joined where one ends in a backslash.
Strings logical_lines(std::string_view text);

/// The words of a line, split at white space and at each of `separators`, without a comment at its end.
Strings words_in_line(std::string_view line, std::string_view separators = "");

/// The targets of a line that begins a rule in a makefile. Empty for any other line.
Strings rule_targets(std::string_view line);

/// The recipes that `make` would run for these goals, or with none for the first target.
std::string recipes_for(std::string_view makefile, Strings goals);

} // namespace loops::checks
