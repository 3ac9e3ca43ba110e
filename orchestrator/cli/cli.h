#pragma once

#include "base/text.h"

namespace loops::cli {

/// Runs one command line, given without the program's name, and gives the exit code.
int run(const Strings& words);

} // namespace loops::cli
