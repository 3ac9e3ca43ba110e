#pragma once

#include "cli/verbs.h"

namespace loops::cli {

/// `next` and `edit`.
std::vector<Verb> waiting_task_verbs();

} // namespace loops::cli
