#pragma once

// What a job sends to its repository's server. Errors carry the server's words.

#include "landing/job_mirror.h"

#include <stop_token>

namespace loops::upstream {

/// The changed paths that match the job's `protected` patterns (by default the forges' CI files),
/// in `commit`. What a person has approved, and what the server already has, do not count.
Strings protected_changes(const landing::JobMirror& mirror, const CommitId& commit);

/// Pushes the job's branch or a task's, never by force. With no repository there is nothing to do. A
/// fault of the network is `unavailable`.
void push_branch(const landing::JobMirror& mirror, const std::string& branch, const std::stop_token& stop);

/// Updates the job's open pull request, or opens one if it may, and gives its URL or "". It is a draft while
/// the gate has not let the tip through.
Result<std::string> publish_pull_request(const landing::JobMirror& mirror, const std::string& body,
                                         bool may_open, const std::stop_token& stop);

} // namespace loops::upstream
