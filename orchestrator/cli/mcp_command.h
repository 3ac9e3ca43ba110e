#pragma once

#include "cli/verbs.h"

namespace loops::cli {

std::vector<Verb> mcp_verbs();

} // namespace loops::cli
