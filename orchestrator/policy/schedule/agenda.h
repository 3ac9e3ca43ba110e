#pragma once

#include "policy/schedule/slots.h"

namespace loops::policy {

/// What the passes so far have found, so that the next one visits only the cards that something has touched.
/// It holds nothing that the board lacks: a new one visits every card, and decides the same. It points into
/// the open work, so it must hear of each change to that. New settings need a new one.
class Agenda {
public:
    Agenda() = default;
    Agenda(Agenda&&) = default;
    Agenda& operator=(Agenda&&) = default;

    void note(const OpenWork& work, const Touched& touched);

    /// Gives a turn to each job that is due, and adds what the others have asked for before.
    void take_turns(const Facts& facts, const Observations& seen, Decision& decision);

    [[nodiscard]] SlotLines& slot_lines() { return slot_lines_; }

    /// How often a job or a task has been visited.
    [[nodiscard]] std::size_t visits() const { return visits_; }

private:
    using Serial = std::int64_t;
    using EffectLine = std::pair<EffectKind, std::string>; // With the job's repository.

    /// What a job's latest turn has left.
    struct Entry {
        const JobWork* work = nullptr;
        std::optional<TaskAgenda> tasks; // While the job is at work.
        std::multimap<const Task*, SlotLines::Ticket> tickets;
        std::optional<EffectLine> effect;
        Time wake_at = Time::max();
        Hold for_followers;
    };

    /// What any job's turn may read beside its own cards, attempts and effects, the clock and the settings.
    struct Surroundings {
        std::int64_t first_in_line = 0;
        std::optional<Hold> first_plan;
        std::optional<Hold> later_plan;

        bool operator==(const Surroundings&) const = default;
    };

    void start_afresh(const OpenWork& work);
    void note_job(const OpenWork& work, const JobId& id);
    std::set<Serial> watched_jobs(const Facts& facts, const Observations& seen) const;
    Decision take_turn(const Facts& facts, const Observations& seen, Entry& entry);
    void withdraw(Serial serial, Entry& entry);
    void withdraw_requests(Entry& entry, const Task* task);
    void forget_tasks(Entry& entry);

    std::optional<Surroundings> surroundings_; // Empty while every card is to be visited.
    Time latest_pass_;
    std::map<Serial, Entry> entries_;
    std::map<JobId, Serial> serials_;
    std::set<Serial> due_;
    std::set<std::pair<Time, Serial>> timers_;
    std::map<JobId, std::set<Serial>> followers_; // By the job in their `after`.
    std::map<EffectLine, std::set<Serial>> effect_lines_;
    SlotLines slot_lines_;
    std::size_t visits_ = 0;
};

} // namespace loops::policy
