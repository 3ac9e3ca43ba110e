#pragma once

// The gate's last word on a job: once no task is left, its tip is held to the checks of its base.

#include "policy/gate/rules.h"

namespace loops::policy {

struct TipInspection {
    Audit audit;
    Strings altered;
    Proof proof = Proof::untried;
};

Changes after_inspection(const Facts& facts, const JobId& id, const CommitId& tip,
                         const TipInspection& found);

/// Whether an agent has declared changes to the checks that no finding has yet made use of.
bool has_open_declaration(const Job& job);

/// The job after the last probe of its tip.
Job audited(Job job, const JobOptions& options);

/// The task that is to put the tip's finding right.
Task gate_repair(const Facts& facts, const JobWork& work);

/// The job once that task has been added.
Job under_repair(Job job);

} // namespace loops::policy
