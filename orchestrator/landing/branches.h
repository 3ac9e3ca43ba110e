#pragma once

#include "landing/job_mirror.h"

namespace loops::landing {

/// The job's branch in the mirror, whatever it is called on the server: jobs may share a `branch`.
inline std::string mirror_branch(const Job& job) { return "job/" + job.id; }

/// The job's branch as the server and a workspace know it.
inline std::string public_branch(const Job& job) {
    return job.branch.name.empty() ? mirror_branch(job) : job.branch.name;
}

} // namespace loops::landing
