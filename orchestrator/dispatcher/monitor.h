#pragma once

#include "dispatcher/worker_pool.h"

namespace loops::dispatcher {

/// Keeps the observations that decisions read: how the effects went, and how long things have taken.
/// A restart forgets them all, and only gives each fault and each attempt more time.
class Monitor {
public:
    Monitor(const Home& home, World& world, WorkerPool& workers)
        : home_(home), world_(world), workers_(workers) {
        seen_.machine_memory = sandbox::machine_memory();
    }

    [[nodiscard]] const policy::Observations& seen() const { return seen_; }

    void note_success(const policy::Effect& effect, const Settings& settings);
    void note_failure(const policy::Effect& effect, const Error& error, const Settings& settings);

    /// Looks at the disk and the clock, once in each step. Gives the time of the next look.
    SteadyTime look_around(board::Board& board, const OpenWork& work, const Settings& settings);

    /// Reads what may change within a step, before each decision.
    void refresh(board::Board& board, const Config& config, Time now);

    /// Drops the faults of effects that are no longer wanted.
    void keep_only(const std::vector<policy::Effect>& wanted);

    /// For when the settings have changed.
    void forget_runtimes();

private:
    void time_attempts(const OpenWork& work, SteadyTime now);

    const Home& home_;
    World& world_;
    WorkerPool& workers_;
    policy::Observations seen_;
    std::map<AttemptId, RuntimeKind> runtimes_; // Of the open attempts.
    std::map<AttemptId, SteadyTime> running_since_;
    SteadyTime next_review_;
};

} // namespace loops::dispatcher
