#pragma once

#include "base/clock.h"
#include "base/result.h"

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>

namespace loops::sandbox {

/// Keeps each answer or failure for a while. Of the threads that want the same one, one asks and the others
/// wait. Thread-safe.
template <typename Answer> class RecentAnswers {
public:
    /// Is given the last answer, however old, and throws on failure.
    using Ask = std::function<Answer(const std::optional<Answer>& last)>;

    explicit RecentAnswers(Duration lifetime) : lifetime_(lifetime) {}

    /// Throws `unavailable` if it is stopped.
    Result<Answer> get(const std::string& key, const std::stop_token& stop, const Ask& ask) {
        std::unique_lock lock(mutex_);
        Entry& entry = entries_[key];
        answered_.wait(lock, stop, [&] { return !entry.is_asked; });
        throw_if_stopped(stop);
        if (steady_time() >= entry.expiry) {
            entry.is_asked = true;
            lock.unlock();
            Result<Answer> result = guarded([&] { return ask(entry.last); });
            lock.lock();
            entry.is_asked = false;
            answered_.notify_all();
            // The failure of a call that was cut off is not passed on to those who wait.
            throw_if_stopped(stop);
            entry.expiry = steady_time() + lifetime_;
            entry.failure = result ? std::nullopt : std::optional(result.error());
            if (result) {
                entry.last = std::move(*result);
            }
        }
        return entry.failure ? Result<Answer>(*entry.failure) : Result<Answer>(entry.last.value());
    }

private:
    struct Entry {
        std::optional<Answer> last;
        std::optional<Error> failure;
        SteadyTime expiry;
        bool is_asked = false;
    };

    static void throw_if_stopped(const std::stop_token& stop) {
        if (stop.stop_requested()) {
            throw Error("it was stopped while it waited for an image", ErrorKind::unavailable);
        }
    }

    Duration lifetime_;
    std::mutex mutex_;
    std::condition_variable_any answered_;
    std::map<std::string, Entry> entries_;
};

} // namespace loops::sandbox
