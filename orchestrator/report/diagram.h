#pragma once

#include "model/task.h"

namespace loops::report {

/// At most `limit` of a job's tasks, in their order: first those that are stopped or under way, then
/// those still to come, then the finished.
std::vector<const Task*> most_relevant(const std::vector<Task>& tasks, std::size_t limit);

/// A fenced Mermaid graph of a job's tasks, small enough for a forge to draw; "" for no tasks.
std::string task_diagram(const std::vector<Task>& tasks);

} // namespace loops::report
