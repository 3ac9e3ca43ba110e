#pragma once

#include "base/result.h"
#include "cli/verbs.h"

namespace loops::cli {

/// A command to run, or else the `text` that --help or --version asked for.
struct Parsed {
    const Verb* verb = nullptr;
    Arguments arguments;
    std::string text;
};

/// Wrong usage is `bad_input`.
Result<Parsed> parse(const Strings& words);

/// Names the command that is most like the first of the words.
Error unknown_command(const Strings& unused);

} // namespace loops::cli
