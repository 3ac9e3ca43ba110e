#pragma once

#include "cli/verbs.h"

namespace loops::cli {

/// `manual` and `completion`, which print the table of commands for man and for shells.
std::vector<Verb> reference_verbs();

} // namespace loops::cli
