#pragma once

// The gate's findings in words, and what they cost the task that caused them.

#include "policy/changes.h"

namespace loops::policy {

/// One line, for a card.
std::string finding_reason(const Finding& finding);

/// What an agent needs to put it right. `files` are the check files that were changed.
std::string finding_advice(const Finding& finding, const Strings& files);

/// What a run that passed lacks, against the `expected` number of tests. `names` are those that are missed.
std::optional<Finding> missing_tests(Check check, const TestCounts& run, int expected, const Strings& names);

/// The task's candidate does not land. Its agent runs again, the first time at no strike.
void refuse_landing(const Facts& facts, const Job& job, Task task, const Finding& finding, Changes& changes);

} // namespace loops::policy
