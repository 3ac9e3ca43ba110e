#pragma once

#include "policy/schedule/slots.h"

namespace loops::policy {

/// One job's part in a decision.
struct JobTurn {
    const Facts& facts;
    const Observations& seen;
    const JobWork& work;
    JobOptions options;
    Decision& decision;
    std::vector<SlotRequest>& requests;
};

void advance_job(JobTurn& turn);

/// Where a job stops once its branch is published: at that hold, or done if the hold's kind is `none`.
/// Empty while any of the job's work can still move without a person.
std::optional<Hold> resting_point(const JobWork& work, const Config& config);

} // namespace loops::policy
