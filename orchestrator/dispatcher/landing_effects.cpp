#include "dispatcher/effects.h"
#include "landing/candidate.h"
#include "policy/gate/landing_outcome.h"

namespace loops::dispatcher {

Conclusion merge_task(const Worker& worker) {
    const Task task = worker.board.task(worker.subject).value();
    const Job job = worker.board.job(task.job).value();
    if (task.phase != Phase::waiting_to_land) {
        return {};
    }
    auto candidate = landing::make_candidate(worker.mirror(job), task);
    const policy::MergeOutcome merged{job.tip, std::move(candidate.commit), std::move(candidate.conflicts)};
    return [job = job.id, id = task.id, merged](const policy::Facts& facts) {
        return policy::after_merge(facts, job, id, merged);
    };
}

Conclusion advance_branch(const Worker& worker) {
    const Task task = worker.board.task(worker.subject).value();
    const Job job = worker.board.job(task.job).value();
    if (task.phase != Phase::advancing) {
        return {};
    }
    landing::advance_branch(worker.mirror(job), task.candidate).value();
    return [job = job.id, id = task.id](const policy::Facts& facts) {
        return policy::after_advance(facts, job, id);
    };
}

} // namespace loops::dispatcher
