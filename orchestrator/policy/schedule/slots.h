#pragma once

#include "base/secrets.h"
#include "policy/schedule/decide.h"

namespace loops::policy {

/// A wish for a sandbox.
struct SlotRequest {
    const JobWork* work = nullptr;
    const Task* task = nullptr; // Null for a check of the job itself.
    AttemptKind kind = AttemptKind::agent;

    int chain = 0;               // The longest chain of tasks that wait for it.
    bool is_speculative = false; // Its candidate is built on one that has yet to land.
    bool is_silent = false;      // Another step of the same card gives the card its reason.
};

/// Gives the free slots to the best requests (invariant 1), and tells the others why they wait.
void fill_slots(const Facts& facts, const Observations& seen, std::vector<SlotRequest> requests,
                Decision& decision);

const Attempt* live_attempt(const OpenWork& work, const JobId& job, const TaskId& task);

/// Empty if the subject's latest effect went well.
Hold fault_of(const Observations& seen, const std::string& subject);

/// The cause, if the subject's effects have failed so often that they are given up.
std::optional<std::string> lasting_fault_of(const Observations& seen, const std::string& subject);

/// Asks for a probe unless the runtime is known to work. True if it is.
bool probe_unless_well(const Observations& seen, RuntimeKind runtime, Decision& decision);

/// Saves the card if its reason is to change.
template <typename Card> void explain(const Card& card, const Hold& why, Decision& decision) {
    // The board stores every text masked, so that is the form to compare with.
    const Action remedy{why.remedy.kind, masked(why.remedy.card), masked(why.remedy.value)};
    if (card.why != why && card.why != Hold{masked(why.reason), remedy, why.kind, why.is_fault}) {
        Card explained = card;
        explained.why = why;
        decision.changes.save(std::move(explained));
    }
}

} // namespace loops::policy
