// The one mechanism for rework, delegation and loops: an attempt returns tasks, and runs again.

#include "policy/attempt/outcome.h"
#include "policy/schedule/new_tasks.h"
#include "policy/schedule/task_flow.h"

#include <fmt/core.h>

namespace loops::policy {
namespace {

int depth_of(const JobWork& work, const Task& task) {
    return task.parent.empty() ? 0 : 1 + depth_of(work, *work.task(task.parent));
}

bool asks_for_changes(const AgentResult& result, const Task& task) {
    return result.status == ResultStatus::changes_requested && task.origin != Origin::lead;
}

/// The limit that these new children would pass, or "".
std::string limit_reached(const Judgement& judgement, const Task& task) {
    const Settings& settings = judgement.facts.config.settings;
    if (!task.returned.empty() && depth_of(judgement.work, task) >= settings.max_depth) {
        return fmt::format("its tasks would nest deeper than limits.depth, {}", settings.max_depth);
    }
    if (std::ssize(judgement.work.tasks) + std::ssize(task.returned) > settings.max_tasks) {
        return fmt::format("the job would have more tasks than limits.tasks, {}", settings.max_tasks);
    }
    // A lead's runs are its loop's iterations, which are counted where the next would begin.
    return task.origin != Origin::lead && task.runs >= settings.max_runs
               ? fmt::format("it has run as often as limits.runs allows, {}", settings.max_runs)
               : "";
}

} // namespace

std::vector<TaskSpec> returned_tasks(const AgentResult& result, const Task& task) {
    if (!result.tasks.empty() || !asks_for_changes(result, task)) {
        return result.tasks;
    }
    return {{.title = "Fix: " + one_line(result.summary.empty() ? task.title : result.summary, 70),
             .body = result.summary}};
}

void delegate(Judgement& judgement, Task task, const AgentResult& result) {
    const Config& config = judgement.facts.config;
    const bool wants_changes = asks_for_changes(result, task);
    task.run_again = result.run_again;
    task.returned = returned_tasks(result, task);
    if (wants_changes) {
        const std::string maker = last_maker(judgement.work, task.depends_on, config);
        for (TaskSpec& fix : task.returned) {
            fix.assignee = fix.assignee.empty() ? maker : fix.assignee;
        }
    }
    if (const auto valid = validate_graph(task.returned, Origin::agent, config); !valid) {
        strike(judgement, task, "the tasks that the agent returned are wrong: " + valid.error().message());
        return;
    }
    task.runs += task.origin == Origin::lead ? 0 : 1;
    if (wants_changes && task.rounds++ >= config.settings.max_rounds) {
        stop_for_person(judgement, task, TaskHold::rounds,
                        {fmt::format("it still asks for changes after {}: {}",
                                     count_of(static_cast<std::size_t>(config.settings.max_rounds), "round"),
                                     one_line(result.summary, 400)),
                         unblock_command(task)});
    } else if (const std::string limit = limit_reached(judgement, task); !limit.empty()) {
        stop_for_person(judgement, task, TaskHold::limit, {limit, unblock_command(task)});
    } else {
        judgement.attempt.outcome = wants_changes ? Outcome::changes_requested : Outcome::delegated;
        judgement.attempt.spawned = static_cast<int>(task.returned.size());
        land(judgement, std::move(task));
    }
}

} // namespace loops::policy
