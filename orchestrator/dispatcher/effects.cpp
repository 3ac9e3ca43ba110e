#include "dispatcher/effects.h"

#include "base/log.h"
#include "landing/repair.h"

#include <fmt/core.h>

namespace loops::dispatcher {
namespace {

Conclusion perform_once(policy::EffectKind kind, const Errand& errand) {
    using policy::EffectKind;
    switch (kind) {
    case EffectKind::open_job: return open_job(errand);
    case EffectKind::sync_job: return sync_job(errand);
    case EffectKind::check_merged: return archive_merged_jobs(errand);
    case EffectKind::plan: return plan_job(errand);
    case EffectKind::publish: return publish_job(errand);
    case EffectKind::merge: return merge_task(errand);
    case EffectKind::advance: return advance_branch(errand);
    case EffectKind::start: return start_attempt(errand);
    case EffectKind::look: return look_at_attempt(errand);
    case EffectKind::measure: return measure_attempt(errand);
    case EffectKind::stop: return stop_attempt(errand);
    case EffectKind::abandon: return abandon_attempt(errand);
    case EffectKind::release: return release_attempt(errand);
    case EffectKind::tidy: return tidy_home(errand);
    case EffectKind::probe:
        errand.world.runtime(enum_named<RuntimeKind>(errand.subject).value())->probe().value();
    }
    return {};
}

std::optional<Job> job_of_subject(const Errand& errand) {
    if (const auto attempt = errand.board.attempt(errand.subject)) {
        return errand.board.job(attempt->job);
    }
    const auto task = errand.board.task(errand.subject);
    return errand.board.job(task ? task->job : errand.subject);
}

} // namespace

Conclusion perform(policy::EffectKind kind, const Errand& errand) {
    auto first = guarded([&] { return perform_once(kind, errand); });
    const auto job =
        !first && first.error().kind() == ErrorKind::damaged ? job_of_subject(errand) : std::nullopt;
    if (!job) {
        return std::move(first).value();
    }
    const std::string mirror = errand.home.mirror(*job).lexically_relative(errand.home.root);
    log_warning(fmt::format("repairing {}: {}", mirror, first.error().message()));
    if (const auto repaired = landing::repair_mirror(errand.site(*job), errand.stop); !repaired) {
        throw Error(fmt::format("{} is damaged ({}), and its repair failed: {}", mirror,
                                first.error().message(), repaired.error().message()));
    }
    auto second = guarded([&] { return perform_once(kind, errand); });
    if (!second && second.error().kind() == ErrorKind::damaged) {
        throw Error(fmt::format("{} is damaged, and no server has what it lacks ({}); a backup may", mirror,
                                second.error().message()));
    }
    return std::move(second).value();
}

} // namespace loops::dispatcher
