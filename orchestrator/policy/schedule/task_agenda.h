#pragma once

#include "policy/schedule/task_graph.h"

#include <set>

namespace loops::policy {

/// Which tasks of one job its next turn has to visit. The others are finished, or wait for a dependency, a
/// slot or a person, and nothing has touched them since they were told so.
class TaskAgenda {
public:
    /// All of them are awake at first.
    explicit TaskAgenda(const std::vector<Task>& tasks);

    /// Wakes a task that has changed, and those that wait for it. False if the change may concern any task of
    /// the job, which then needs a new agenda.
    [[nodiscard]] bool touch(const Task& task);

    /// For after a turn. Those that run, back off or keep a place in the landing queue stay awake.
    void rest(Time now);

    /// In order of creation.
    [[nodiscard]] const std::set<const Task*>& awake() const { return awake_; }
    [[nodiscard]] TaskGraph& graph() { return graph_; }
    [[nodiscard]] std::size_t size() const { return graph_.size(); }

    /// The task that met the job's cap, or null. Its siblings would only meet the same cap.
    [[nodiscard]] const Task* at_cap() const { return at_cap_; }

private:
    TaskGraph graph_;
    const Task* at_cap_;
    std::set<const Task*> awake_;
    std::set<const Task*> finished_;
    std::set<const Task*> far_reaching_;
};

/// As `TaskAgenda::at_cap`.
const Task* stopped_at_job_cap(const std::vector<Task>& tasks);

} // namespace loops::policy
