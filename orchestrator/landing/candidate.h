#pragma once

#include "landing/job_mirror.h"

namespace loops::landing {

/// The task's work merged onto the job's tip, in memory.
struct Candidate {
    CommitId commit; // One well-described commit on the tip. The tip itself if it adds nothing.
    std::vector<Conflict> conflicts; // If there are any, there is no commit.
};

Candidate make_candidate(const JobMirror& mirror, const Task& task);

/// Moves the job's branch from the job's tip to `candidate` by compare-and-swap, durably. Success
/// if it is there already.
Result<void> advance_branch(const JobMirror& mirror, const CommitId& candidate);

/// The patch of the task's work that has not landed, against the tip that it began from.
std::string unlanded_patch(const fs::path& mirror, const Task& task);

} // namespace loops::landing
