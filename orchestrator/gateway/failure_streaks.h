#pragma once

#include "gateway/gateway.h"

#include <mutex>

namespace loops::gateway {

/// Counts the server errors that each card's requests draw in a row, to tell a failing provider from a
/// request that it fails on. A restart forgets them, which only costs a few more tries. Thread-safe.
class FailureStreaks {
public:
    struct Streak {
        AttemptId attempt; // The attempt that failed last.
        int failures = 0;
        int alone = 0; // Counts the failures after which the provider answered another request.
    };

    Streak note_failure(const Payer& payer) {
        const std::scoped_lock lock(mutex_);
        Streak& streak = streaks_[key_of(payer)];
        streak.attempt = payer.attempt;
        ++streak.failures;
        return streak;
    }

    Streak note_failure_alone(const Payer& payer) {
        const std::scoped_lock lock(mutex_);
        Streak& streak = streaks_[key_of(payer)];
        ++streak.alone;
        return streak;
    }

    /// The first calls of a later attempt do not end a streak: the same request may be yet to come.
    void end_streak(const Payer& payer) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(streaks_, [&](const auto& entry) {
            return entry.first == key_of(payer) && entry.second.attempt == payer.attempt;
        });
    }

    bool has_streak(const Payer& payer) {
        const std::scoped_lock lock(mutex_);
        return streaks_.contains(key_of(payer));
    }

private:
    static std::string key_of(const Payer& payer) { return join({payer.job, payer.task, payer.role}, " "); }

    std::mutex mutex_;
    std::map<std::string, Streak> streaks_;
};

} // namespace loops::gateway
