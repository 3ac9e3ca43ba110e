#pragma once

#include "policy/schedule/slots.h"

namespace loops::policy {

/// One job's part in a decision.
struct JobTurn {
    const Facts& facts;
    const Observations& seen;
    const JobWork& work;
    JobOptions options;
    TaskAgenda& tasks;
    Decision& decision; // The job's own.

    std::vector<SlotRequest> requests;
    const Job* awaited_job = nullptr;
    bool has_advanced_tasks = false; // Only then do the earlier requests of its resting tasks stand.
};

/// Whatever it reads, `Agenda` must give the job a turn when that changes.
void advance_job(JobTurn& turn);

/// Why no job's plan can be begun now.
std::optional<Hold> planning_hold(const Facts& facts, bool has_failed);

/// Where a job stops once its branch is published: at that hold, or done if the hold's kind is `none`.
/// Empty while any of the job's work can still move without a person.
std::optional<Hold> resting_point(const JobWork& work, const Config& config);

} // namespace loops::policy
