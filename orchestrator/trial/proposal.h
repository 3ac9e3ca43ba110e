#pragma once

// What `loops trial` proposes for a repository's entry in the settings.

#include "model/records.h"
#include "model/spec.h"

namespace loops::trial {

struct Proposal {
    Strings lockfiles;    // What it rests on.
    JobOptions options;   // Its image, `setup` and `verify`.
    Strings other_images; // Of further toolchains, which `options`' image lacks.
};

/// From the lockfiles among `paths`: those at the top, or if there are none, those one folder down.
Proposal propose(const Strings& paths);

/// The hosts in `asked` that a job would need an `allow` line for: not refused, and not in `allowed`.
Strings hosts_to_allow(const Strings& asked, const std::vector<Incident>& refusals, const Strings& allowed);

} // namespace loops::trial
