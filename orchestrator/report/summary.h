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

/// The parts of a summary, as Markdown.
struct SummaryParts {
    std::string standing; // The grade, the state and the branch.
    std::string evidence;
    std::string warnings; // What was assumed, and what was left out.
    std::string detail;
};

SummaryParts summary_parts(const SummaryInput& input, const Config& config);

/// The sections on its files, its cost and its time.
std::string figures_of(const SummaryInput& input, const Config& config);

std::string summary_text(const SummaryInput& input, const Config& config);

/// `form` is the repository's template, or "".
std::string request_body(const SummaryInput& input, const Config& config, const std::string& form);

} // namespace loops::report
