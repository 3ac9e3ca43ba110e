#include "dispatcher/effects.h"

namespace loops::dispatcher {

Conclusion perform(policy::EffectKind kind, const Errand& errand) {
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
    case EffectKind::release: return release_attempt(errand);
    case EffectKind::tidy: return tidy_home(errand);
    case EffectKind::probe:
        errand.world.runtime(enum_named<RuntimeKind>(errand.subject).value())->probe().value();
    }
    return {};
}

} // namespace loops::dispatcher
