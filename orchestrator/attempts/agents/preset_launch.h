#pragma once

#include "attempts/assignment.h"

namespace loops::attempts {

/// Makes `launch` run the assignment's preset. The variables in `own`, which are the user's, win over
/// the preset's.
void launch_preset(const Assignment& assignment, const Variables& own, sandbox::Launch& launch);

} // namespace loops::attempts
