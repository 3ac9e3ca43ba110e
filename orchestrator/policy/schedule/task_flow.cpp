#include "policy/schedule/task_flow.h"

#include "policy/job/goal_loop.h"
#include "policy/schedule/landing_flow.h"
#include "policy/schedule/role_choice.h"
#include "policy/schedule/task_graph.h"

namespace loops::policy {
namespace {

Hold waiting_reason(TaskGraph& graph, const Task& task, const Task& awaited) {
    const Task* holder = graph.holder(task);
    return holder != nullptr ? holds::stopped_dependency(*holder) : holds::dependency(awaited);
}

void advance_todo(JobTurn& turn, TaskGraph& graph, const Task& task) {
    if (const Task* dead = graph.dead_dependency(task)) {
        turn.decision.changes.save(
            moved(task, phase::Cancelled{}, {"it depends on " + dead->id + ", which will not be done"}));
    } else if (const Task* awaited = graph.awaited(task)) {
        explain(task, waiting_reason(graph, task, *awaited), turn.decision);
    } else if (task.lead) {
        turn.decision.changes.save(next_iteration(turn.work, task, turn.facts.config.settings));
    } else {
        turn.decision.changes.save(moved(task, phase::Ready{}));
    }
}

void advance_crashed(JobTurn& turn, const Task& task) {
    Changes& changes = turn.decision.changes;
    if (task.tries.strikes < turn.facts.config.settings.max_strikes) {
        if (turn.facts.now >= task.not_before) {
            changes.save(moved(task, phase::Ready{}));
        } else {
            turn.decision.wake_by(task.not_before);
        }
    } else if (task.why.kind == HoldKind::host) {
        changes.save(blocked(task, task.why));
    } else {
        // A child that gave up is its parent's to deal with.
        changes.save(moved(task, phase::GaveUp{},
                           {task.why.reason, task.parent.empty() ? task.why.remedy : Action{}}));
    }
}

void advance_ready(JobTurn& turn, TaskGraph& graph, const Task& task, const Task* at_cap) {
    const Config& config = turn.facts.config;
    // A merge needs an agent only once it has conflicted or failed the gate.
    const bool is_plain_merge = task.work.incoming && task.work.head == task.work.incoming->commit &&
                                task.work.conflicts.empty() && task.tries.strikes == 0;
    const std::optional<FollowUp>& finished_run = std::get<phase::Ready>(task.phase).finished_run;
    if (is_plain_merge || finished_run) {
        turn.decision.changes.save(moved(task, Landing{.follow_up = finished_run.value_or(FollowUp{})}));
    } else if (config.role(task.role) == nullptr && config.broken_roles.contains(task.role)) {
        turn.decision.changes.save(blocked_by_fault(task, config.broken_roles.at(task.role), true));
    } else if (config.role(task.role) == nullptr) {
        turn.decision.changes.save(blocked(task, holds::lost_role(task, masked_role(task.role, config))));
    } else if (at_cap != nullptr && rules_for(task, config).calls_models) {
        explain(task, holds::job_cap(*at_cap), turn.decision);
    } else {
        turn.requests.push_back(
            {.work = &turn.work, .task = &task, .chain = graph.chain_behind(task), .siblings = &turn.tasks});
    }
}

void advance_running(JobTurn& turn, const Task& task) {
    if (const Attempt* live = live_attempt(turn.facts.work, task.job, task.id)) {
        explain(task, fault_of(turn.seen, live->id), turn.decision);
    } else if (task.step() == Step::proving && !awaits_proof(turn.work, turn.options)) {
        settle_promise(turn.work.job, turn.options, task, turn.decision.changes);
    }
}

} // namespace

void advance_tasks(JobTurn& turn) {
    turn.has_advanced_tasks = true;
    TaskGraph& graph = turn.tasks.graph();
    const Task* at_cap = turn.tasks.at_cap();
    advance_landings(turn, at_cap != nullptr);
    for (const Task* awake : turn.tasks.awake()) {
        const Task& task = *awake;
        if (task.landing() != nullptr) {
            continue;
        }
        if (task.state() == TaskState::todo) {
            advance_todo(turn, graph, task);
        } else if (task.state() == TaskState::crashed) {
            advance_crashed(turn, task);
        } else if (one_of(task.state(), TaskState::ready, TaskState::running) &&
                   turn.facts.now < task.not_before) {
            turn.decision.wake_by(task.not_before);
        } else if (task.state() == TaskState::ready) {
            advance_ready(turn, graph, task, at_cap);
        } else if (task.state() == TaskState::running) {
            advance_running(turn, task);
        }
    }
}

void explain_waiting_tasks(JobTurn& turn) {
    const Task* at_cap = turn.tasks.at_cap();
    TaskGraph& graph = turn.tasks.graph();
    for (const Task& task : turn.work.tasks) {
        if (const Task* awaited = task.state() == TaskState::todo ? graph.awaited(task) : nullptr) {
            explain(task, waiting_reason(graph, task, *awaited), turn.decision);
        } else if (task.state() == TaskState::ready && at_cap != nullptr) {
            explain(task, holds::job_cap(*at_cap), turn.decision);
        }
    }
}

bool any_task_can_move(const JobWork& work, const Config& config) {
    const bool at_cap = stopped_at_job_cap(work.tasks) != nullptr;
    if (std::ranges::any_of(work.tasks, [&](const Task& task) {
            return one_of(task.state(), TaskState::running, TaskState::crashed) ||
                   (task.state() == TaskState::ready && !(at_cap && rules_for(task, config).calls_models));
        })) {
        return true;
    }
    const TaskGraph graph(work.tasks);
    return std::ranges::any_of(work.tasks, [&](const Task& task) {
        return task.state() == TaskState::todo &&
               (graph.awaited(task) == nullptr || graph.dead_dependency(task) != nullptr);
    });
}

std::string last_maker(const JobWork& work, const std::vector<TaskId>& preferred, const Config& config) {
    const auto rank = [&](const Task& task) {
        const bool maker = rules_for(task, config).is_maker && !only_people_assign(task.role, config);
        return std::tuple(maker, has(preferred, task.id), !task.work.landed.empty(), task.changed_at,
                          task.serial);
    };
    const auto best = std::ranges::max_element(work.tasks, {}, rank);
    return best != work.tasks.end() && std::get<0>(rank(*best)) ? best->role : std::string(default_role);
}

std::string mending_role(const JobWork& work, const Config& config) {
    const auto assignee = config.options_for(work.job).assignee;
    return assignee && work.job.mode != Mode::loop ? *assignee : last_maker(work, {}, config);
}

} // namespace loops::policy
