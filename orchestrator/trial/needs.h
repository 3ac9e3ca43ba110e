#pragma once

// What a repository's entry needs, by what a run of it used.

#include "trial/trial.h"

namespace loops::trial {

/// The hosts in `asked` that a job would need an `allow` line for: not refused, and not in `allowed`.
Strings hosts_to_allow(const Strings& asked, const std::vector<Incident>& refusals, const Strings& allowed);

/// The caps that must rise, for an agent to have room beside what a passing run used, or for a run that met
/// one to get further. None is lowered, and none of those that the user has `fixed` is touched.
LimitOverrides raised_caps(const TrialReport& run, const LimitOverrides& fixed);

} // namespace loops::trial
