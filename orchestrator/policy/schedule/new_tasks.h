#pragma once

// From the tasks that a spec, a plan or an agent asks for, to cards.

#include "model/config.h"
#include "model/task.h"

#include <functional>

namespace loops::policy {

/// The one validation of every new graph, from a spec, the decomposer or an agent: titles are
/// unique, dependencies and roles exist, there is no cycle, only a person assigns a `host` role,
/// and no artifact's path holds a secret.
Result<void> validate_graph(const std::vector<TaskSpec>& specs, Origin origin, const Config& config);

/// The task's assignee, else the job's, else by file patterns, else by keywords, else `backend`.
std::string choose_role(const TaskSpec& spec, const Job& job, const Config& config);

/// The cards of a graph that has passed validation, in `todo`. `parent` is null at the top level.
std::vector<Task> make_tasks(const std::vector<TaskSpec>& specs, const Job& job, const Task* parent,
                             Origin origin, const Config& config, const std::function<std::string()>& new_id);

} // namespace loops::policy
