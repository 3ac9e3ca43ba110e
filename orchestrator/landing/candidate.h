#pragma once

#include "landing/job_mirror.h"
#include "policy/gate/landing_outcome.h"

namespace loops::landing {

/// Merges the task's work onto a commit, in memory, unless one of the `place_keepers` changes the same files.
/// The candidate is one well-described commit.
policy::MergeOutcome make_candidate(const JobMirror& mirror, const Task& task, const CommitId& onto,
                                    const std::vector<Task>& place_keepers = {});

/// Moves the job's branch from the job's tip to `candidate` by compare-and-swap, durably. It may be
/// there already. Throws on failure.
void advance_branch(const JobMirror& mirror, const CommitId& candidate);

} // namespace loops::landing
