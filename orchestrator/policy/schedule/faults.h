#pragma once

#include "policy/changes.h"

// Invariant 11: a fault that lasts blocks its own card, and holds nothing that other jobs need.
namespace loops::policy {

/// The failures in a row of the effects for one subject. None is counted while the disk is full or
/// the runtime is away, since that is no fault of one job.
struct Fault {
    std::string cause;  // Of the latest.
    int failures = 0;   // That gave an answer.
    int unanswered = 0; // Calls that the runtime did not answer, although it answers others.

    [[nodiscard]] bool is_lasting() const { return failures >= 4 || unanswered >= 12; }
};

/// The card blocked with the cause, until a person has it tried again. If trying again `is_free`, because no
/// agent that has been paid for would run twice, new settings do so too.
Task blocked_by_fault(const Task& task, const std::string& cause, bool is_free);
Job blocked_by_fault(const Job& job, const std::string& cause);

/// Whether a sandbox that could not be started so many times in a row is given up.
bool never_starts(int interruptions, const Settings& settings);

} // namespace loops::policy
