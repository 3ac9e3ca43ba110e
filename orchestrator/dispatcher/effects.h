#pragma once

// The effects. Each runs on a worker, reads its intent from the board, and is safe to repeat.

#include "board/board.h"
#include "dispatcher/world.h"
#include "landing/workspace.h"
#include "policy/decide.h"

namespace loops::dispatcher {

/// One run of one effect.
struct Errand {
    const std::string& subject;
    board::Board& board; // The worker's own connection.
    const Home& home;
    const Config& config;
    World& world;
    std::stop_token stop;            // Requested once the effect is no longer wanted.
    std::function<void()> look_soon; // May outlive the errand.

    [[nodiscard]] landing::Site site(const Job& job) const {
        return {home.mirror(job), config, job, world.now()};
    }
};

/// What an effect found, as a decision that the dispatcher's thread makes on the board as it is then.
using Conclusion = std::function<policy::Changes(const policy::Moment&)>;

/// Passes on the outcome of a step, but throws if the step found its mirror damaged.
template <typename T> Result<T> unless_damaged(Result<T> result) {
    if (!result && result.error().kind() == ErrorKind::damaged) {
        throw Error(result.error());
    }
    return result;
}

/// Throws if it could not be done, even after repairing a mirror that it found damaged. It is then
/// tried again, until the fault counts as lasting.
Conclusion perform(policy::EffectKind kind, const Errand& errand);

Conclusion open_job(const Errand& errand);
Conclusion sync_job(const Errand& errand);
Conclusion archive_merged_jobs(const Errand& errand);
Conclusion plan_job(const Errand& errand);
Conclusion publish_job(const Errand& errand);
Conclusion merge_task(const Errand& errand);
Conclusion advance_branch(const Errand& errand);
Conclusion start_attempt(const Errand& errand);
Conclusion look_at_attempt(const Errand& errand);
Conclusion measure_attempt(const Errand& errand);
Conclusion stop_attempt(const Errand& errand);
Conclusion abandon_attempt(const Errand& errand);
Conclusion release_attempt(const Errand& errand);
Conclusion tidy_home(const Errand& errand);

} // namespace loops::dispatcher
