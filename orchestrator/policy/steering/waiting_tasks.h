#pragma once

// What a person may do to a task before it runs. A command that does not fit is `bad_input`.

#include "policy/steering/steering.h"

namespace loops::policy {

/// An empty part keeps its value.
struct TaskEdit {
    std::optional<std::string> title;
    std::optional<std::string> body;
    std::optional<std::string> role;
    std::optional<Priority> priority;
};

Result<Steered> edit_task(const JobWork& work, const std::string& id, const TaskEdit& edit, bool has_started,
                          const Config& config);

/// The task with any back-off ended, if it waits for nothing but that and a slot.
Result<Task> next_to_run(const JobWork& work, const std::string& id);

} // namespace loops::policy
