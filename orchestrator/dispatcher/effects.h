#pragma once

// The effects. Each runs on a worker, reads its intent from the board, and is safe to repeat.

#include "board/board.h"
#include "dispatcher/world.h"
#include "landing/job_mirror.h"
#include "policy/schedule/decide.h"

namespace loops::dispatcher {

/// One run of one effect.
struct Worker {
    const std::string& subject;
    board::Board& board; // The worker's own connection, which can only read.
    const Home& home;
    const Config& config;
    World& world;
    std::stop_token stop;            // Requested once the effect is no longer wanted.
    std::function<void()> look_soon; // May outlive the worker.

    [[nodiscard]] landing::JobMirror mirror(const Job& job) const {
        return {home.mirror(job), config, job, world.now()};
    }
};

/// What an effect found, as a decision that the dispatcher's thread makes on the board as it is then.
using Conclusion = std::function<policy::Changes(const policy::Facts&)>;

/// Throws if it could not be done, even after repairing a mirror that it found damaged. It is then
/// tried again, until the fault counts as lasting.
Conclusion perform(policy::EffectKind kind, const Worker& worker);

Conclusion open_job(const Worker& worker);
Conclusion sync_job(const Worker& worker);
Conclusion archive_merged_jobs(const Worker& worker);
Conclusion plan_job(const Worker& worker);
Conclusion publish_job(const Worker& worker);
Conclusion merge_task(const Worker& worker);
Conclusion inspect_candidate(const Worker& worker);
Conclusion advance_branch(const Worker& worker);
Conclusion inspect_tip(const Worker& worker);
Conclusion start_attempt(const Worker& worker);
Conclusion look_at_attempt(const Worker& worker);
Conclusion measure_attempt(const Worker& worker);
Conclusion stop_attempt(const Worker& worker);
Conclusion abandon_attempt(const Worker& worker);
Conclusion release_attempt(const Worker& worker);
Conclusion probe_runtime(const Worker& worker);
Conclusion tidy_home(const Worker& worker);

} // namespace loops::dispatcher
