#pragma once

#include "base/secrets.h"
#include "policy/schedule/decide.h"
#include "policy/schedule/task_agenda.h"

namespace loops::policy {

/// A wish for a sandbox.
struct SlotRequest {
    const JobWork* work = nullptr;
    const Task* task = nullptr; // Null for a check of the job itself.
    AttemptKind kind = AttemptKind::agent;

    std::optional<Probe> probe;

    int chain = 0;                        // The longest chain of tasks that wait for it.
    bool is_speculative = false;          // A run before it may yet make it needless.
    bool is_silent = false;               // Another step of the same card gives the card its reason.
    const TaskAgenda* siblings = nullptr; // For an agent.
};

/// The requests that wait. Those in one line are held or let through alike, so a pass looks at the front of
/// each, and at the others only when the line's reason changes.
class SlotLines {
public:
    /// The lower one goes first. No two are equal.
    using Rank = std::array<std::int64_t, 10>;
    /// The role, or "" for checks; and whether the task has a strike, which may give it another model.
    using Name = std::pair<std::string, bool>;
    using Ticket = std::pair<Name, Rank>;

    Ticket join(const SlotRequest& request, const Observations& seen);
    void leave(const Ticket& ticket);

    /// Gives a free slot to the best request (invariant 1), and tells the others why they wait. Only one slot
    /// is given in a pass, because each start changes what holds the others.
    void fill_slot(const Facts& facts, const Observations& seen, Decision& decision);

private:
    struct Line {
        std::map<Rank, SlotRequest> requests;
        Hold reason;
        std::set<Rank> untold; // Their cards may give another reason.

        void tell(const Hold& why, Decision& decision);
        const std::pair<const Rank, SlotRequest>* first_without_rival(Decision& decision);
    };

    std::map<Name, Line> lines_;
};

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
    if (card.why != why &&
        card.why != Hold{masked(why.reason), remedy, why.kind, why.is_fault, why.awaits_provider}) {
        Card explained = card;
        explained.why = why;
        decision.changes.save(std::move(explained));
    }
}

} // namespace loops::policy
