#include "policy/schedule/task_flow.h"

#include "policy/job/goal_loop.h"
#include "policy/schedule/role_choice.h"
#include "policy/schedule/task_graph.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

/// The task that met the job's cap, or null. Its siblings would only meet the same cap.
const Task* stopped_at_job_cap(const JobWork& work) {
    const auto found = std::ranges::find_if(
        work.tasks, [](const Task& task) { return task.hold == TaskHold::budget && task.at_job_cap; });
    return found == work.tasks.end() ? nullptr : &*found;
}

bool spends_money(const Task& task, const Config& config) {
    const Role* role = config.role(task.role);
    return role != nullptr && role->is_model_driven();
}

Explanation waiting_reason(TaskGraph& graph, const Task& task, const Task& awaited) {
    if (const Task* holder = graph.holder(task)) {
        return {fmt::format("waits for {} ({}), which {}", holder->id, one_line(holder->title, 60),
                            predicament(*holder)),
                holder->why.command};
    }
    return {fmt::format("waits for {} ({})", awaited.id, one_line(awaited.title, 60))};
}

Explanation held_by_job_cap(const Task& stopped) {
    return {"waits because the job has reached its cap", stopped.why.command};
}

void advance_todo(JobTurn& turn, TaskGraph& graph, const Task& task) {
    if (const Task* dead = graph.dead_dependency(task)) {
        turn.decision.changes.save(moved(
            task, TaskState::cancelled, {fmt::format("it depends on {}, which will not be done", dead->id)}));
    } else if (const Task* awaited = graph.awaited(task)) {
        explain(task, waiting_reason(graph, task, *awaited), turn.decision);
    } else if (task.origin == Origin::lead) {
        turn.decision.changes.save(next_iteration(turn.work, task, turn.facts.config.settings));
    } else {
        turn.decision.changes.save(moved(task, TaskState::ready));
    }
}

void advance_crashed(JobTurn& turn, const Task& task) {
    Changes& changes = turn.decision.changes;
    if (task.strikes < turn.facts.config.settings.max_strikes) {
        if (turn.facts.now >= task.not_before) {
            changes.save(moved(task, TaskState::ready));
        } else {
            turn.decision.wake_by(task.not_before);
        }
    } else if (task.hold == TaskHold::host) {
        changes.save(blocked(task, TaskHold::host, task.why));
    } else {
        // A child that gave up is its parent's to deal with.
        changes.save(moved(task, TaskState::gave_up,
                           {task.why.reason, task.parent.empty() ? command_for("retry", task.id) : ""}));
    }
}

void advance_ready(JobTurn& turn, TaskGraph& graph, const Task& task, const Task* at_cap) {
    const Config& config = turn.facts.config;
    // A merge needs an agent only once it has conflicted or failed the gate.
    const bool is_plain_merge =
        !task.incoming.empty() && task.work == task.incoming && task.conflicts.empty() && task.strikes == 0;
    if (is_plain_merge || task.resumes_landing) {
        Task landing = moved(task, TaskState::running);
        landing.phase = Phase::waiting_to_land;
        landing.resumes_landing = false;
        turn.decision.changes.save(std::move(landing));
    } else if (config.role(task.role) == nullptr && config.broken_roles.contains(task.role)) {
        Task held = blocked_by_fault(task, config.broken_roles.at(task.role));
        ++held.interruptions; // It could not start, so mending the file frees it.
        turn.decision.changes.save(std::move(held));
    } else if (config.role(task.role) == nullptr) {
        turn.decision.changes.save(
            blocked(task, TaskHold::limit,
                    {contains(task.role, "[secret]") ? require_role(task.role, config).error().message()
                                                     : fmt::format("its role {} no longer exists", task.role),
                     fmt::format("loops assign {0} ROLE && loops retry {0}", task.id)}));
    } else if (at_cap != nullptr && spends_money(task, config)) {
        explain(task, held_by_job_cap(*at_cap), turn.decision);
    } else {
        turn.requests.push_back({.work = &turn.work, .task = &task, .chain = graph.chain_behind(task)});
    }
}

/// `lander` is the one task of the job that may land now: landing is serial.
void advance_running(JobTurn& turn, const Task& task, const Task* lander) {
    Decision& decision = turn.decision;
    if (const Attempt* live = live_attempt(turn.facts.work, task.job, task.id)) {
        explain(task, fault_of(turn.seen, live->id), decision);
    } else if (task.phase == Phase::proving) {
        if (!awaits_proof(turn.work, turn.options)) {
            settle_promise(turn.work.job, turn.options, task, decision.changes);
        }
    } else if (&task != lander) {
        explain(task, {"waits for its turn to land"}, decision);
    } else if (task.phase == Phase::verifying) {
        turn.requests.push_back({.work = &turn.work,
                                 .task = &task,
                                 .kind = AttemptKind::verify,
                                 .command = command_in(turn.options.verify)});
    } else if (const auto cause = lasting_fault_of(turn.seen, task.id)) {
        if (task.phase == Phase::advancing) {
            // The branch may have moved already, so no other task can land before this one.
            decision.changes.save(blocked_by_fault(turn.work.job, *cause));
        } else {
            decision.changes.save(blocked_by_fault(task, *cause));
        }
    } else {
        decision.effects.push_back(
            {task.phase == Phase::advancing ? EffectKind::advance : EffectKind::merge, task.id});
        explain(task, fault_of(turn.seen, task.id), decision);
    }
}

/// The task furthest on its way to landing. Among equals, the one that started first.
const Task* next_to_land(const JobWork& work) {
    const Task* lander = nullptr;
    for (const Task& task : work.tasks) {
        if (task.phase >= Phase::waiting_to_land &&
            (lander == nullptr || task.phase > lander->phase ||
             (task.phase == lander->phase && task.changed_at < lander->changed_at))) {
            lander = &task;
        }
    }
    return lander;
}

} // namespace

void advance_tasks(JobTurn& turn) {
    TaskGraph graph(turn.work.tasks);
    const Task* lander = next_to_land(turn.work);
    const Task* at_cap = stopped_at_job_cap(turn.work);
    for (const Task& task : turn.work.tasks) {
        if (task.state == TaskState::todo) {
            advance_todo(turn, graph, task);
        } else if (task.state == TaskState::crashed) {
            advance_crashed(turn, task);
        } else if (one_of(task.state, TaskState::ready, TaskState::running) &&
                   turn.facts.now < task.not_before) {
            turn.decision.wake_by(task.not_before);
        } else if (task.state == TaskState::ready) {
            advance_ready(turn, graph, task, at_cap);
        } else if (task.state == TaskState::running) {
            advance_running(turn, task, lander);
        }
    }
}

void explain_waiting_tasks(JobTurn& turn) {
    const Task* at_cap = stopped_at_job_cap(turn.work);
    TaskGraph graph(turn.work.tasks);
    for (const Task& task : turn.work.tasks) {
        if (const Task* awaited = task.state == TaskState::todo ? graph.awaited(task) : nullptr) {
            explain(task, waiting_reason(graph, task, *awaited), turn.decision);
        } else if (task.state == TaskState::ready && at_cap != nullptr) {
            explain(task, held_by_job_cap(*at_cap), turn.decision);
        }
    }
}

bool any_task_can_move(const JobWork& work, const Config& config) {
    const bool at_cap = stopped_at_job_cap(work) != nullptr;
    if (std::ranges::any_of(work.tasks, [&](const Task& task) {
            return one_of(task.state, TaskState::running, TaskState::crashed) ||
                   (task.state == TaskState::ready && !(at_cap && spends_money(task, config)));
        })) {
        return true;
    }
    const TaskGraph graph(work.tasks);
    return std::ranges::any_of(work.tasks, [&](const Task& task) {
        return task.state == TaskState::todo &&
               (graph.awaited(task) == nullptr || graph.dead_dependency(task) != nullptr);
    });
}

std::string_view predicament(const Task& task) {
    if (task.state == TaskState::triage) {
        return "has no role";
    }
    return task.state == TaskState::gave_up ? "gave up" : "is blocked";
}

std::string last_maker(const JobWork& work, const std::vector<TaskId>& preferred, const Config& config) {
    const auto rank = [&](const Task& task) {
        const Role* role = config.role(task.role);
        const bool maker = role != nullptr && role->kind == RoleKind::maker && !only_people_assign(*role) &&
                           task.lands && task.origin != Origin::lead;
        return std::tuple(maker, has(preferred, task.id), !task.landed.empty(), task.changed_at, task.serial);
    };
    const auto best = std::ranges::max_element(work.tasks, {}, rank);
    return best != work.tasks.end() && std::get<0>(rank(*best)) ? best->role : std::string(default_role);
}

std::string mending_role(const JobWork& work, const Config& config) {
    const auto assignee = config.options_for(work.job).assignee;
    return assignee && work.job.mode != Mode::loop ? *assignee : last_maker(work, {}, config);
}

} // namespace loops::policy
