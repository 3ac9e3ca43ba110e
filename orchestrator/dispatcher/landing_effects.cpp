#include "dispatcher/effects.h"
#include "landing/candidate.h"
#include "landing/inspection.h"
#include "policy/gate/candidate_outcome.h"
#include "policy/gate/landing_outcome.h"
#include "policy/gate/landing_queue.h"

namespace loops::dispatcher {

Conclusion merge_task(const Worker& worker) {
    const Task task = worker.board.task(TaskId(worker.subject)).value();
    const Job job = worker.board.job(task.job).value();
    if (!policy::stands_as(task, Standing::merging)) {
        return {};
    }
    std::vector<Task> place_keepers;
    for (const TaskId& id : task.candidate()->place_keepers) {
        place_keepers.push_back(worker.board.task(id).value());
    }
    const policy::MergeOutcome merged =
        landing::make_candidate(worker.mirror(job), task, task.candidate()->onto, place_keepers);
    return [job = job.id, id = task.id, merged](const policy::Facts& facts) {
        return policy::after_merge(facts, job, id, merged);
    };
}

Conclusion inspect_candidate(const Worker& worker) {
    const Task task = worker.board.task(TaskId(worker.subject)).value();
    const Job job = worker.board.job(task.job).value();
    if (!policy::stands_as(task, Standing::inspecting)) {
        return {};
    }
    return [job = job.id, id = task.id, commit = task.candidate()->commit,
            audit = landing::plan_probes(worker.mirror(job), task)](const policy::Facts& facts) {
        return policy::after_candidate_inspection(facts, job, id, commit, audit);
    };
}

Conclusion advance_branch(const Worker& worker) {
    const Task task = worker.board.task(TaskId(worker.subject)).value();
    const Job job = worker.board.job(task.job).value();
    if (!policy::stands_as(task, Standing::passed)) {
        return {};
    }
    landing::advance_branch(worker.mirror(job), task.candidate()->commit);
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
