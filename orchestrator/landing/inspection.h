#pragma once

// Looks at what a commit does to the checks, and makes the commits that the gate's probes run on.

#include "git/repository.h"
#include "landing/job_mirror.h"
#include "policy/gate/tip_audit.h"

namespace loops::landing {

/// Fills in what the gate needs to know of the candidate's change, whatever lands before it.
void inspect_candidate(const JobMirror& mirror, const git::Repository& repository, const Task& task,
                       Candidate& candidate);

/// The audit of the task's candidate, which is built on the job's tip, with its probes.
Audit plan_probes(const JobMirror& mirror, const Task& task);

policy::TipInspection inspect_tip(const JobMirror& mirror);

} // namespace loops::landing
