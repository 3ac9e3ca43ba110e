#pragma once

// What a job sends to its repository's server. Errors carry the server's words.

#include "forge/api.h"
#include "forge/pull_request.h"
#include "landing/job_mirror.h"
#include "policy/follow/news.h"

#include <stop_token>

namespace loops::upstream {

/// The changed paths that match the job's `protected` patterns (by default the forges' CI files),
/// in `commit`. What a person has approved, and what the server already has, do not count.
Strings protected_changes(const landing::JobMirror& mirror, const CommitId& commit);

/// Pushes the job's branch or a task's, never by force. With no repository there is nothing to do. A
/// fault of the network is `unavailable`.
void push_branch(const landing::JobMirror& mirror, const std::string& branch, const std::stop_token& stop);

/// The repository's forge, with its token. Throws with advice if there is none.
forge::Host forge_of(const Config& config, const std::string& repo, const fs::path& mirror);

/// Updates the job's open pull request, or opens one if it may. It is a draft while the gate has not let the
/// tip through.
Result<forge::PublishedRequest> publish_pull_request(const landing::JobMirror& mirror,
                                                     const std::string& body, bool may_open,
                                                     const std::stop_token& stop);

/// Gives the pushed commit the gate's result as a status, unless `checks` has that already or the job has no
/// check.
void put_gate_status(forge::Api& api, const Job& job, std::int64_t request,
                     const std::vector<ForgeCheck>& checks);

/// Fetches, and compares the job's branch with its base as they are on the server. `is_known_merged` is
/// said of the job that it is stacked on.
policy::BranchNews branch_news(const landing::JobMirror& mirror, bool is_known_merged,
                               const std::stop_token& stop);

} // namespace loops::upstream
