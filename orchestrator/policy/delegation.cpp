// The one mechanism for rework, delegation and loops: an attempt returns tasks, and runs again.

#include "policy/graph.h"
#include "policy/outcome.h"
#include "policy/task_flow.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

int depth_of(const JobWork& work, const Task& task) {
    return task.parent.empty() ? 0 : 1 + depth_of(work, *work.task(task.parent));
}

/// The limit that these new children would pass, or "".
std::string limit_reached(const Trial& trial, const Task& task) {
    const Settings& settings = trial.moment.config.settings;
    if (!task.returned.empty() && depth_of(trial.work, task) >= settings.max_depth) {
        return fmt::format("its tasks would nest deeper than limits.depth, {}", settings.max_depth);
    }
    if (std::ssize(trial.work.tasks) + std::ssize(task.returned) > settings.max_tasks) {
        return fmt::format("the job would have more tasks than limits.tasks, {}", settings.max_tasks);
    }
    // A lead's runs are its loop's iterations, which are counted where the next would begin.
    return task.origin != Origin::lead && task.runs >= settings.max_runs
               ? fmt::format("it has run as often as limits.runs allows, {}", settings.max_runs)
               : "";
}

} // namespace

void delegate(Trial& trial, Task task, const AgentResult& result) {
    const Config& config = trial.moment.config;
    const bool wants_changes =
        result.status == ResultStatus::changes_requested && task.origin != Origin::lead;
    task.run_again = result.run_again;
    task.returned = result.tasks;
    if (const auto valid =
            result.tasks.empty() ? Result<void>() : validate_graph(result.tasks, Origin::agent, config);
        !valid) {
        strike(trial, task, "the tasks that the agent returned are wrong: " + valid.error().message());
        return;
    }
    if (wants_changes) {
        if (task.returned.empty()) {
            task.returned.push_back(
                {.title = "Fix: " + one_line(result.summary.empty() ? task.title : result.summary, 70),
                 .body = result.summary});
        }
        // A checker's words must not become the prompt of an agent that runs on the host.
        const std::string maker = last_maker(trial.work, task.depends_on, config);
        const bool may_assign =
            bool(validate_graph({{.title = "Fix", .assignee = maker}}, Origin::agent, config));
        for (TaskSpec& fix : task.returned) {
            fix.assignee = fix.assignee.empty() && may_assign ? maker : fix.assignee;
        }
    }
    task.runs += task.origin == Origin::lead ? 0 : 1;
    if (wants_changes && task.rounds++ >= config.settings.max_rounds) {
        stop_for_person(trial, task, TaskHold::rounds,
                        {fmt::format("it still asks for changes after {}: {}",
                                     count_of(static_cast<std::size_t>(config.settings.max_rounds), "round"),
                                     one_line(result.summary, 400)),
                         unblock_command(task)});
    } else if (const std::string limit = limit_reached(trial, task); !limit.empty()) {
        stop_for_person(trial, task, TaskHold::limit, {limit, unblock_command(task)});
    } else {
        trial.attempt.outcome = wants_changes ? Outcome::changes_requested : Outcome::delegated;
        trial.attempt.spawned = static_cast<int>(task.returned.size());
        land(trial, std::move(task));
    }
}

} // namespace loops::policy
