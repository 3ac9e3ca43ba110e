// The one mechanism for rework, delegation and loops: an attempt returns tasks, and runs again.

#include "policy/attempt/outcome.h"
#include "policy/schedule/new_tasks.h"
#include "policy/schedule/task_flow.h"

namespace loops::policy {
namespace {

int depth_of(const JobWork& work, const Task& task) {
    return task.parent.empty() ? 0 : 1 + depth_of(work, *work.task(task.parent));
}

bool asks_for_changes(const AgentResult& result, const Task& task) {
    return result.status == ResultStatus::changes_requested && !task.lead;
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
    FollowUp follow_up{returned_tasks(result, task), result.run_again};
    if (wants_changes) {
        const std::string maker = last_maker(judgement.work, task.depends_on, config);
        for (TaskSpec& fix : follow_up.children) {
            fix.assignee = fix.assignee.empty() ? maker : fix.assignee;
        }
    }
    if (const auto valid = validate_graph(follow_up.children, Origin::agent, config); !valid) {
        strike(judgement, task, "the tasks that the agent returned are wrong: " + valid.error().message());
        return;
    }
    task.tries.free_runs += judgement.rules.iterates ? 0 : 1;
    const int depth = follow_up.children.empty() ? 0 : depth_of(judgement.work, task) + 1;
    if (wants_changes && task.tries.rounds++ >= config.settings.max_rounds) {
        stop_for_person(judgement, task, holds::rounds(task, config.settings.max_rounds, result.summary));
    } else if (const auto limit = holds::delegation_limit(
                   task, depth, judgement.work.tasks.size() + follow_up.children.size(), config.settings)) {
        stop_for_person(judgement, task, *limit);
    } else {
        judgement.attempt.outcome = wants_changes ? Outcome::changes_requested : Outcome::delegated;
        judgement.attempt.spawned = static_cast<int>(follow_up.children.size());
        land(judgement, std::move(task), std::move(follow_up));
    }
}

} // namespace loops::policy
