#pragma once

#include "cli/verbs.h"

namespace loops::cli {

/// `top` and `shell`.
std::vector<Verb> top_verbs();

} // namespace loops::cli
