#pragma once

// Looks at what a commit does to the checks, and makes the commits that the gate's probes run on.

#include "git/repository.h"
#include "landing/job_mirror.h"
#include "policy/gate/tip_audit.h"

namespace loops::landing {

/// Fills in the candidate's audit, and what else the gate needs to know of it.
void inspect_candidate(const JobMirror& mirror, const git::Repository& repository, const Task& task,
                       Candidate& candidate);

policy::TipInspection inspect_tip(const JobMirror& mirror);

} // namespace loops::landing
