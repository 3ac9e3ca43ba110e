#include "policy/schedule/landing_flow.h"

#include "policy/gate/candidate_outcome.h"
#include "policy/gate/landing_outcome.h"
#include "policy/gate/landing_queue.h"
#include "policy/gate/probe_outcome.h"

namespace loops::policy {
namespace {

void want_landing_effect(JobTurn& turn, const Task& task, EffectKind kind) {
    Decision& decision = turn.decision;
    const auto cause = lasting_fault_of(turn.seen, task.id);
    if (!cause) {
        decision.effects.push_back({kind, task.id});
        explain(task, fault_of(turn.seen, task.id), decision);
    } else if (kind == EffectKind::advance) {
        // The branch may have moved already, so no other task can land before this one.
        decision.changes.save(blocked_by_fault(turn.work.job, *cause));
    } else {
        decision.changes.save(blocked_by_fault(task, *cause, true));
    }
}

/// It costs the task nothing. Its check ends first, since a task has one live attempt at most.
void drop_candidate(JobTurn& turn, Task task) {
    if (const Attempt* live = live_attempt(turn.facts.work, task.job, task.id)) {
        if (live->stop == StopCause::none) {
            turn.decision.changes.attempts.emplace_back(*live).stop = StopCause::cancelled;
        }
        return;
    }
    if (task.candidate()->failed_checks > 0) {
        turn.decision.changes.dropped.push_back({task.job, task.id, task.candidate()->commit});
    }
    std::get<Landing>(task.phase).candidate.reset();
    turn.decision.changes.save(std::move(task));
}

void advance_candidate(JobTurn& turn, const LandingQueue& queue, const Task& task) {
    const Standing standing = task.candidate()->standing;
    if (const Attempt* live = live_attempt(turn.facts.work, task.job, task.id)) {
        explain(task, fault_of(turn.seen, live->id), turn.decision);
    } else if (turn.facts.now < task.not_before) {
        turn.decision.wake_by(task.not_before);
    } else if (standing == Standing::merging) {
        want_landing_effect(turn, task, EffectKind::merge);
    } else if (standing == Standing::testing) {
        turn.requests.push_back({.work = &turn.work,
                                 .task = &task,
                                 .kind = AttemptKind::verify,
                                 .is_speculative = !queue.is_first(task)});
    } else if (!queue.is_first(task)) {
        explain(task, holds::turn_to_land(), turn.decision);
    } else if (standing == Standing::probing) {
        turn.requests.push_back({.work = &turn.work,
                                 .task = &task,
                                 .kind = AttemptKind::probe,
                                 .probe = next_probes(task.candidate()->audit).front()});
    } else {
        want_landing_effect(turn, task,
                            standing == Standing::inspecting ? EffectKind::inspect : EffectKind::advance);
    }
}

} // namespace

void advance_landings(JobTurn& turn, bool is_at_cap) {
    const LandingQueue queue(turn.work.job, turn.tasks.awake());
    Changes& changes = turn.decision.changes;
    // Each of these may change the job, which gets one change in a pass.
    if (const Task* task = queue.dead_end()) {
        leave_queue(turn.facts, turn.work.job, *task, changes);
        return;
    }
    if (!queue.chain().empty() && queue.chain().front()->candidate()->standing == Standing::green) {
        weigh_green_run(turn.facts, turn.work.job, *queue.chain().front(), changes);
        return;
    }
    const std::vector<TaskId> place_keepers = queue.place_keepers(is_at_cap);
    const int depth =
        check_command(Check::verify, turn.options).empty() ? 0 : turn.facts.config.settings.max_parallel;
    const Task* next = queue.next_to_merge(place_keepers, depth, turn.facts.config);
    for (const Task* awake : turn.tasks.awake()) {
        const Task& task = *awake;
        if (task.landing() == nullptr) {
            continue;
        }
        if (queue.is_stale(task)) {
            drop_candidate(turn, task);
        } else if (task.candidate() != nullptr) {
            advance_candidate(turn, queue, task);
        } else if (&task == next) {
            Task merging = task;
            // One that keeps its place waits for nobody, so no two tasks can wait for each other.
            std::get<Landing>(merging.phase).candidate =
                Candidate{.onto = queue.end(),
                          .place_keepers = task.work.keeps_place ? std::vector<TaskId>{} : place_keepers};
            changes.save(std::move(merging));
        } else {
            const TaskId& awaited = task.landing()->waits_for;
            explain(task, has(place_keepers, awaited) ? holds::resolution(awaited) : holds::turn_to_land(),
                    turn.decision);
        }
    }
}

} // namespace loops::policy
