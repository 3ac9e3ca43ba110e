#pragma once

#include "model/open_work.h"

namespace loops::policy {

/// Who waits for whom among a job's tasks: a task waits for its dependencies and for its children.
/// Merges of outside commits go first, one after another.
class TaskGraph {
public:
    explicit TaskGraph(const std::vector<Task>& tasks);

    [[nodiscard]] std::size_t size() const { return nodes_.size(); }

    /// Those that wait for it directly, of the tasks that were unfinished when the graph was made.
    [[nodiscard]] const std::vector<const Task*>& waiters(const Task& task) const {
        return nodes_[place_of(task)].awaited_by;
    }

    /// A dependency that will never be done, or null.
    [[nodiscard]] const Task* dead_dependency(const Task& task) const;

    /// The first unfinished task that it waits for, or null.
    [[nodiscard]] const Task* awaited(const Task& task) const;

    /// A task that needs a person and that it waits for, however indirectly; or null.
    const Task* holder(const Task& task);

    /// The number of tasks in the longest chain of those that wait for it.
    int chain_behind(const Task& task);

private:
    struct Node {
        std::vector<const Task*> waits_for;
        std::vector<const Task*> awaited_by;
        std::optional<const Task*> holder;
        std::optional<int> chain;
    };

    [[nodiscard]] std::size_t place_of(const Task& task) const {
        return static_cast<std::size_t>(&task - first_);
    }

    const Task* first_;
    std::vector<Node> nodes_;
};

} // namespace loops::policy
