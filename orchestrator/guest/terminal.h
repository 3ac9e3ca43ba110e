#pragma once

#include "base/text.h"

namespace loops::guest {

/// `loops-guest terminal ROWS COLUMNS PROGRAM...`: runs a program on a terminal of its own, which is joined
/// to stdin and stdout, and gives its exit code.
int run_on_terminal(const Strings& words);

} // namespace loops::guest
