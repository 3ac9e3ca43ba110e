#pragma once

// A snapshot is what the passed check of a base left in its workspace and its home. Nothing else writes one,
// so no agent can reach a later check through it. Without one a run is only slower, so a fault here is
// logged and fails nothing.

#include "attempts/assignment.h"
#include "attempts/snapshots/store.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// The part of a home that is also lent to jobs on other commits.
constexpr std::string_view cache_folder = ".cache";

/// Whether `path` is `folder` or lies in it.
inline bool is_within(std::string_view path, std::string_view folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

/// A copy counts against the disk cap as the build would have, and must leave room to work in.
inline Bytes largest_copy(const Assignment& assignment) { return assignment.sandbox.limits.disk / 2; }

/// Those of the snapshot that the job's check of `commit` would leave, by today's settings.
SnapshotKeys snapshot_keys(const Assignment& assignment, const CommitId& commit);

/// Fills the home of a sandbox that has not started, and has `check_out` fill its workspace, with what was
/// built there if it is given that. True if the sandbox is warm. A cold one gets ~/.cache, or only its
/// downloads. Throws only what a cold `check_out` throws.
bool lend_snapshot(const Assignment& assignment, sandbox::Runtime& runtime,
                   const std::function<void(const workspace::KeptTree*)>& check_out);

/// For a check of the base that has ended: if it passed, keeps what it left. Safe to repeat.
void keep_snapshot(const Assignment& assignment, const SnapshotKeys& keys, const std::string& image,
                   const policy::Evidence& evidence);

/// For a check of the base that has not started: the outcome of the same check, if that passed lately.
std::optional<policy::Evidence> reuse_base_check(const Assignment& assignment, sandbox::Runtime& runtime);

} // namespace loops::attempts
