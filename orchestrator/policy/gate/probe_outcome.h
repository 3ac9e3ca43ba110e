#pragma once

#include "policy/attempt/outcome.h"

namespace loops::policy {

/// The probes that may run now, one for each open question at most. The first is the most urgent.
std::vector<Probe> next_probes(const Audit& audit);

/// False if its question has become moot, or the audit has been made anew since the attempt began.
bool is_next(const Attempt& attempt, const Audit& audit);

/// Takes the run of a probe that `is_next`, and was not interrupted. Afterwards the audit has open questions,
/// or it is over, with or without a finding. `is_declared` spares the reruns that a flaky test is given.
void take_probe(Judgement& judgement, Audit& audit, JobGate& gate, bool is_declared);

/// Broken code may hang, so a probe that is meant to fail gets only a few times what the check has taken.
Duration probe_timeout(const Probe& probe, const JobGate& gate, Duration usual);

} // namespace loops::policy
