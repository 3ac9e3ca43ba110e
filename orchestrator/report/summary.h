#pragma once

#include "git/changes.h"
#include "model/config.h"
#include "model/open_work.h"

namespace loops::report {

/// Everything that a job's summary rests on.
struct SummaryInput {
    JobWork work;
    std::vector<Attempt> attempts;
    std::vector<git::Change> changes;

    std::string unreadable; // Why the changes could not be read, if so.
    Spend spend;
    std::map<std::string, Spend> spend_by_model;
};

std::string summary_text(const SummaryInput& input, const Config& config);

} // namespace loops::report
