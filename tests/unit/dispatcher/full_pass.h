#pragma once

#include "policy/schedule/decide.h"

namespace loops::simulation {

/// The agenda lets a pass skip cards. A visit to every card must decide the same.
void check_against_full_pass(const policy::Facts& facts, const policy::Observations& seen,
                             const policy::Decision& decision);

} // namespace loops::simulation
