#include "policy/schedule/task_graph.h"

#include <unordered_map>

namespace loops::policy {

TaskGraph::TaskGraph(const std::vector<Task>& tasks) : first_(tasks.data()), nodes_(tasks.size()) {
    std::unordered_map<std::string_view, const Task*> by_id(tasks.size());
    for (const Task& task : tasks) {
        by_id.emplace(task.id, &task);
    }
    const auto link = [&](const Task& waiter, const Task& awaited) {
        nodes_[place_of(waiter)].waits_for.push_back(&awaited);
        nodes_[place_of(awaited)].awaited_by.push_back(&waiter);
    };
    std::vector<const Task*> merges;
    for (const Task& task : tasks) {
        if (task.origin == Origin::merge && !is_finished(task)) {
            merges.push_back(&task);
        }
    }
    for (const Task& task : tasks) {
        if (is_finished(task)) {
            continue;
        }
        for (const Task* merge : merges) {
            if (task.parent.empty() && (task.origin != Origin::merge || merge < &task)) {
                link(task, *merge);
            }
        }
        for (const TaskId& id : task.depends_on) {
            link(task, *by_id.at(id));
        }
        if (!task.parent.empty()) {
            link(*by_id.at(task.parent), task);
        }
    }
}

const Task* TaskGraph::dead_dependency(const Task& task) const {
    for (const Task* other : nodes_[place_of(task)].waits_for) {
        // A child may have finished since the graph was made, and its parent goes on however it ended.
        if (other->parent != task.id && is_finished(*other) &&
            !one_of(other->state(), TaskState::done, TaskState::skipped)) {
            return other;
        }
    }
    return nullptr;
}

const Task* TaskGraph::awaited(const Task& task) const {
    for (const Task* other : nodes_[place_of(task)].waits_for) {
        if (!is_finished(*other)) {
            return other;
        }
    }
    return nullptr;
}

const Task* TaskGraph::holder(const Task& task) {
    Node& node = nodes_[place_of(task)];
    if (!node.holder) {
        node.holder = nullptr;
        for (const Task* other : node.waits_for) {
            if (*node.holder == nullptr && !is_finished(*other)) {
                node.holder = needs_person(*other) ? other : holder(*other);
            }
        }
    }
    return *node.holder;
}

int TaskGraph::chain_behind(const Task& task) {
    Node& node = nodes_[place_of(task)];
    if (!node.chain) {
        node.chain = 0;
        for (const Task* waiter : node.awaited_by) {
            node.chain = std::max(*node.chain, 1 + chain_behind(*waiter));
        }
    }
    return *node.chain;
}

} // namespace loops::policy
