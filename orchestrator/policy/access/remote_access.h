#pragma once

// What may not be asked from afar, over HTTP or by an assistant.

#include "model/config.h"

namespace loops::policy {

/// Whether anything that a role is given runs outside a sandbox. `runtime` is the one in force.
bool runs_on_host(const Role& role, RuntimeKind runtime);

/// The keys that differ and that run on the host, mount its files or say where a secret goes.
Strings locked_changes(const Config& before, const Config& after, RuntimeKind runtime);

/// Refuses a `${NAME}` that the settings do not already give to jobs in that repository, and any attachment.
Result<void> require_no_new_secret(const Spec& spec, const Config& config);

} // namespace loops::policy
