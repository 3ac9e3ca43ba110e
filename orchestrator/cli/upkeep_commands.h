#pragma once

#include "cli/verbs.h"

namespace loops::cli {

/// `doctor`, `health`, `backup` and `gc`.
std::vector<Verb> upkeep_verbs();

} // namespace loops::cli
