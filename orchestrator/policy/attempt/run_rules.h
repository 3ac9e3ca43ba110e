#pragma once

#include "model/config.h"
#include "model/task.h"

namespace loops::policy {

/// How a task's runs are judged. All that the policy knows of the kinds of agent, and of leads, is in here.
struct RunRules {
    bool calls_models = false; // A provider's pause and the budgets hold it back.
    bool is_maker = false;     // Its role may be given fixes and repairs.
    bool must_change_files = false;
    bool must_give_verdict = false;
    bool may_run_twice = true; // False if its agent's protocol has no automatic retry, and reads no prompt.
    /// Its runs are a goal loop's iterations. The loop counts them, and decides when the task ends.
    bool iterates = false;
};

RunRules rules_for(const Task& task, const Config& config);

} // namespace loops::policy
