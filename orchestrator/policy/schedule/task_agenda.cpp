#include "policy/schedule/task_agenda.h"

namespace loops::policy {
namespace {

/// Whether it can hold more tasks than those that wait for it directly.
bool reaches_far(const Task& task) {
    return needs_person(task) || task.why.kind == HoldKind::budget || task.origin == Origin::merge;
}

} // namespace

TaskAgenda::TaskAgenda(const std::vector<Task>& tasks) : graph_(tasks), at_cap_(stopped_at_job_cap(tasks)) {
    for (const Task& task : tasks) {
        awake_.insert(awake_.end(), &task);
        if (is_finished(task)) {
            finished_.insert(&task);
        }
        if (reaches_far(task)) {
            far_reaching_.insert(&task);
        }
    }
}

bool TaskAgenda::touch(const Task& task) {
    // The graph's answers stand for as long as tasks finish in its order, and stay finished.
    const bool keeps_order = is_finished(task) ? !finished_.insert(&task).second || !graph_.awaited(task)
                                               : !finished_.contains(&task);
    if (!keeps_order || reaches_far(task) || far_reaching_.contains(&task)) {
        return false;
    }
    awake_.insert(&task);
    awake_.insert(graph_.waiters(task).begin(), graph_.waiters(task).end());
    return true;
}

void TaskAgenda::rest(Time now) {
    std::erase_if(awake_, [&](const Task* task) {
        return !one_of(task->state(), TaskState::running, TaskState::crashed) && !task->work.keeps_place &&
               now >= task->not_before;
    });
}

const Task* stopped_at_job_cap(const std::vector<Task>& tasks) {
    const auto found = std::ranges::find_if(tasks, [](const Task& task) {
        return task.why.kind == HoldKind::budget && task.why.remedy.card == task.job;
    });
    return found == tasks.end() ? nullptr : &*found;
}

} // namespace loops::policy
