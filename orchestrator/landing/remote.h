#pragma once

// What a job sends to its repository's server. Errors carry the server's words.

#include "landing/workspace.h"

#include <stop_token>

namespace loops::landing {

/// The changed paths that match the job's `protected` patterns (by default the forges' CI files),
/// in `commit`. What a person has approved, and what the server already has, do not count.
Strings protected_changes(const Site& site, const CommitId& commit);

/// Pushes the job's branch or a task's, never by force. With no repository there is nothing to do. A
/// fault of the network is `unavailable`.
Result<void> push_branch(const Site& site, const std::string& branch, const std::stop_token& stop);

/// Opens the job's pull request or updates the open one, and gives its URL.
Result<std::string> publish_pull_request(const Site& site, const std::string& body,
                                         const std::stop_token& stop);

} // namespace loops::landing
