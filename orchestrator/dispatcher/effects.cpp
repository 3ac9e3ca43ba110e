#include "dispatcher/effects.h"

#include "base/log.h"
#include "upstream/repair.h"

#include <fmt/core.h>

namespace loops::dispatcher {
namespace {

Conclusion perform_once(policy::EffectKind kind, const Worker& worker) {
    using policy::EffectKind;
    switch (kind) {
    case EffectKind::open_job: return open_job(worker);
    case EffectKind::sync_job: return sync_job(worker);
    case EffectKind::check_merged: return archive_merged_jobs(worker);
    case EffectKind::plan: return plan_job(worker);
    case EffectKind::audit: return inspect_tip(worker);
    case EffectKind::publish: return publish_job(worker);
    case EffectKind::merge: return merge_task(worker);
    case EffectKind::inspect: return inspect_candidate(worker);
    case EffectKind::advance: return advance_branch(worker);
    case EffectKind::start: return start_attempt(worker);
    case EffectKind::look: return look_at_attempt(worker);
    case EffectKind::measure: return measure_attempt(worker);
    case EffectKind::stop: return stop_attempt(worker);
    case EffectKind::abandon: return abandon_attempt(worker);
    case EffectKind::release: return release_attempt(worker);
    case EffectKind::tidy: return tidy_home(worker);
    case EffectKind::probe: return probe_runtime(worker);
    }
    return {};
}

std::optional<Job> job_of_subject(const Worker& worker) {
    if (const auto attempt = worker.board.attempt(AttemptId(worker.subject))) {
        return worker.board.job(attempt->job);
    }
    const auto task = worker.board.task(TaskId(worker.subject));
    return worker.board.job(task ? task->job : JobId(worker.subject));
}

} // namespace

Conclusion perform(policy::EffectKind kind, const Worker& worker) {
    auto first = guarded([&] { return perform_once(kind, worker); });
    const auto job =
        !first && first.error().kind() == ErrorKind::damaged ? job_of_subject(worker) : std::nullopt;
    if (!job) {
        return std::move(first).value();
    }
    const std::string mirror = worker.home.mirror(*job).lexically_relative(worker.home.root);
    log_warning(fmt::format("repairing {}: {}", mirror, first.error().message()));
    const auto repaired = guarded([&] { upstream::repair_mirror(worker.mirror(*job), worker.stop); });
    if (!repaired) {
        throw Error(fmt::format("{} is damaged ({}), and its repair failed: {}", mirror,
                                first.error().message(), repaired.error().message()));
    }
    auto second = guarded([&] { return perform_once(kind, worker); });
    if (!second && second.error().kind() == ErrorKind::damaged) {
        throw Error(fmt::format("{} is damaged, and no server has what it lacks ({}); a backup may", mirror,
                                second.error().message()));
    }
    return std::move(second).value();
}

} // namespace loops::dispatcher
