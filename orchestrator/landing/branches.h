#pragma once

#include "landing/workspace.h"

namespace loops::landing {

/// The job's branch in the mirror, whatever it is called on the server: jobs may share a `branch`.
inline std::string mirror_branch(const Job& job) { return "job/" + job.id; }

} // namespace loops::landing
