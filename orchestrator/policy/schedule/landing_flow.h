#pragma once

#include "policy/job/job_flow.h"

namespace loops::policy {

/// The next move of each task in the job's landing queue.
void advance_landings(JobTurn& turn, bool is_at_cap);

} // namespace loops::policy
