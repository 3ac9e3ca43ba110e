#pragma once

// From the arguments to what a command takes. Each throws an Error on failure.

#include "cli/verbs.h"
#include "commands/submit.h"

namespace loops::cli {

/// --home, else $LOOPS_HOME, else "".
std::string named_home(const Arguments& arguments);

Home home_of(const Arguments& arguments);

/// The same, once its folders and its board are known to be there.
Home usable_home(const Arguments& arguments);

/// The parameter's value, or for "-" what stdin holds.
std::string text_of(const Arguments& arguments, const std::string& name);

/// The file, pipe or stdin that SPEC names.
commands::SpecText spec_text_of(const Arguments& arguments);

/// The value of a parameter that may be left out. An empty one, as an unset shell variable gives, is
/// refused: taking it as left out would widen the command to everything.
std::string optional_value(const Arguments& arguments, const std::string& name);

/// Such as "7d"; empty if it is left out.
std::optional<Duration> period_of(const Arguments& arguments, const std::string& name);

} // namespace loops::cli
