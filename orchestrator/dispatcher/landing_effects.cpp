#include "dispatcher/effects.h"
#include "landing/candidate.h"
#include "policy/landing_outcome.h"

namespace loops::dispatcher {

Conclusion merge_task(const Errand& errand) {
    const Task task = errand.board.task(errand.subject).value();
    const Job job = errand.board.job(task.job).value();
    if (task.phase != Phase::waiting_to_land) {
        return {};
    }
    auto candidate = landing::make_candidate(errand.site(job), task);
    const policy::Merged merged{job.tip, std::move(candidate.commit), std::move(candidate.conflicts)};
    return [job = job.id, id = task.id, merged](const policy::Moment& moment) {
        return policy::after_merge(moment, job, id, merged);
    };
}

Conclusion advance_branch(const Errand& errand) {
    const Task task = errand.board.task(errand.subject).value();
    const Job job = errand.board.job(task.job).value();
    if (task.phase != Phase::advancing) {
        return {};
    }
    landing::advance_branch(errand.site(job), task.candidate).value();
    return [job = job.id, id = task.id](const policy::Moment& moment) {
        return policy::after_advance(moment, job, id);
    };
}

} // namespace loops::dispatcher
