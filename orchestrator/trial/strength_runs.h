#pragma once

#include "trial/trial_check.h"

namespace loops::trial {

/// After the trial's other steps: undoes pieces of recent commits, and runs `setup` and `verify` on each.
Strength measure_strength(Trial& trial, Duration time_limit);

} // namespace loops::trial
