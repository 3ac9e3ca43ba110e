#pragma once

#include "model/spec.h"

namespace loops::inline model {

/// How a goal loop is led: config/profiles/NAME.yaml.
struct Profile {
    std::string description;
    std::string prompt;          // For the lead, at each iteration.
    std::vector<TaskSpec> tasks; // Run before the lead's first iteration.
    Strings artifacts;           // That the lead must write.
    /// If set, the loop only plans: no code lands, and it ends with this `pre` spec, to be approved.
    std::string plan;
};

} // namespace loops::inline model
