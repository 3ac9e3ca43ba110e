#pragma once

#include "base/files.h"
#include "model/attempt.h"
#include "model/config.h"
#include "model/task.h"

namespace loops::landing {

/// A job together with the mirror that holds its branches. Each step opens the mirror anew, so any thread may
/// use this.
struct JobMirror {
    fs::path path;
    const Config& config;
    const Job& job;
    Time now; // The date of the commits that are made.
};

/// The job's branch in the mirror, whatever it is called on the server: jobs may share a `branch`.
inline std::string mirror_branch(const Job& job) { return "job/" + job.id; }

/// The job's branch as the server and a workspace know it.
inline std::string public_branch(const Job& job) {
    return job.branch.name.empty() ? mirror_branch(job) : job.branch.name;
}

} // namespace loops::landing
