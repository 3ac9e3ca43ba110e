#pragma once

#include "trial/trial_check.h"

namespace loops::trial {

/// Runs the base with the user's commands, or else with one candidate after another, and then with a model's
/// drafts. Leaves the trial's job and report as they were for the run that got furthest.
void find_entry(Trial& trial);

} // namespace loops::trial
