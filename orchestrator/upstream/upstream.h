#pragma once

// What a job takes from its repository's server. Each of these fetches first, and is safe to repeat.
// Errors carry the server's words; a fault of the network is `unavailable`.

#include "landing/job_mirror.h"
#include "policy/job/job_outcome.h"

#include <set>
#include <stop_token>

namespace loops::upstream {

/// Puts the job's branch at its base. That is the work of `earlier_jobs`, which are of the same
/// repository, for as long as it is not merged. A job with no repository, or with an empty one, gets
/// an empty first commit.
policy::Fetched open_job(const landing::JobMirror& mirror, const std::vector<Job>& earlier_jobs,
                         const std::stop_token& stop);

/// Finds the commits on the job's branch and on its base that the job lacks.
policy::Fetched sync_job(const landing::JobMirror& mirror, const std::stop_token& stop);

/// Those of one repository's pushed `jobs` whose work the server still has, on their branch or in their base.
std::set<JobId> jobs_on_server(const landing::JobMirror& mirror, const std::vector<Job>& jobs,
                               const std::stop_token& stop);

enum class Review : std::uint8_t { merged, deleted };

/// Those of one repository's pushed `jobs` whose branch has been merged or deleted.
std::map<JobId, Review> reviewed_jobs(const landing::JobMirror& mirror, const std::vector<Job>& jobs,
                                      const std::stop_token& stop);

} // namespace loops::upstream
