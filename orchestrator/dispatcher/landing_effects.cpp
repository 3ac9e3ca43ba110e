#include "dispatcher/effects.h"
#include "landing/candidate.h"
#include "landing/inspection.h"
#include "policy/gate/landing_outcome.h"

namespace loops::dispatcher {

Conclusion merge_task(const Worker& worker) {
    const Task task = worker.board.task(TaskId(worker.subject)).value();
    const Job job = worker.board.job(task.job).value();
    if (task.step() != Step::waiting_to_land) {
        return {};
    }
    const policy::MergeOutcome merged = landing::make_candidate(worker.mirror(job), task);
    return [job = job.id, id = task.id, merged](const policy::Facts& facts) {
        return policy::after_merge(facts, job, id, merged);
    };
}

Conclusion advance_branch(const Worker& worker) {
    const Task task = worker.board.task(TaskId(worker.subject)).value();
    const Job job = worker.board.job(task.job).value();
    if (task.step() != Step::advancing) {
        return {};
    }
    landing::advance_branch(worker.mirror(job), task.landing()->candidate.value().commit);
    return [job = job.id, id = task.id](const policy::Facts& facts) {
        return policy::after_advance(facts, job, id);
    };
}

Conclusion inspect_tip(const Worker& worker) {
    const Job job = worker.board.job(JobId(worker.subject)).value();
    if (job.gate.state != TipState::owed) {
        return {};
    }
    return [id = job.id, tip = job.branch.tip, found = landing::inspect_tip(worker.mirror(job))](
               const policy::Facts& facts) { return policy::after_inspection(facts, id, tip, found); };
}

} // namespace loops::dispatcher
