#pragma once

#include "sandbox/kubernetes/session.h"

#include <condition_variable>

namespace loops::sandbox {

/// Follows one pod that has its files, on a thread of its own and through any number of streams. It lets the
/// sandbox begin, keeps the attempt's folder up to date, and fetches all at the end. The pod keeps its result
/// until it is removed, so a new link to it does the same again. Thread-safe.
class PodLink {
public:
    PodLink(PodApi& api, std::string pod, Sandbox sandbox, Cluster settings);

    /// `ended` only once the folder has all that will come. Throws while the state is unknown.
    Observation observe();
    Bytes disk_used();
    /// As `Runtime::watch`.
    void watch(std::function<void()> on_end);
    /// Returns once the sandbox has ended. If it does not do so when asked, its pod is removed. Throws
    /// `unavailable` if its files are still on their way after a while, and goes on fetching them.
    void stop();

private:
    void run(const std::stop_token& stop);
    /// Lasts as long as one stream.
    Observation follow(const std::stop_token& stop);
    /// Fetches all that will come. Empty if the sandbox has not ended yet.
    std::optional<Observation> finish(PodSession& session, bool seems_ended, const std::stop_token& stop);
    /// After a stream has failed. Empty if another is worth trying.
    std::optional<Observation> look_for_loss(const Error& failure, const std::stop_token& stop);
    Observation ending_of(const Json& pod);
    void note(std::optional<Error> trouble);

    PodApi& api_;
    const std::string pod_;
    const Sandbox sandbox_;
    const Cluster settings_;
    Courier courier_{sandbox_.folder.root / "parcels"};
    // These outlast a stream, since a proxy may end each one sooner than any of them is due.
    std::optional<SteadyTime> failing_since_;
    std::optional<SteadyTime> told_to_stop_at_;
    SteadyTime checkpoint_at_ = steady_time() + settings_.checkpoint;
    SteadyTime status_at_;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::optional<Observation> end_;
    std::optional<Error> trouble_;
    Bytes disk_used_ = 0;
    bool is_to_stop_ = false;
    std::function<void()> on_end_;

    std::jthread thread_;
};

} // namespace loops::sandbox
