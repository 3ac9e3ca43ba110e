#pragma once

#include "guest/agent/assignment.h"
#include "guest/agent/effects.h"

namespace loops::guest::agent {

/// Lets the model work until it has a result, or is a checker that will give no verdict. Throws otherwise.
void work_on(const Assignment& assignment, const Effects& effects);

} // namespace loops::guest::agent
