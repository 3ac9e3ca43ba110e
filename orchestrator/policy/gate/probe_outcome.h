#pragma once

#include "policy/attempt/outcome.h"

namespace loops::policy {

/// False if the audit has been made anew since the attempt began.
inline bool is_next(const Attempt& attempt, const Audit& audit) {
    return !audit.probes.empty() && audit.probes.front().commit == attempt.commit;
}

/// Takes the run of the audit's next probe, which was not interrupted. Afterwards the audit has further
/// probes, or it is over, with or without a finding. `is_declared` spares the reruns that a flaky test is
/// given.
void take_probe(Judgement& judgement, Audit& audit, JobGate& gate, bool is_declared);

/// Broken code may hang, so a probe that is meant to fail gets only a few times what the check has taken.
Duration probe_timeout(const Probe& probe, const JobGate& gate, Duration usual);

} // namespace loops::policy
