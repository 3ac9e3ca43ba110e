#pragma once

#include "policy/attempt/outcome.h"

namespace loops::policy {

/// Whether the options name any, themselves or by a compose file.
bool names_services(const JobOptions& options);

/// The values in the `env` of a job and of its services, by their keys, such as services.db.env.USER.
Variables variables_by_key(const JobOptions& options);

/// Fails if that runtime has no containers. `role` is null for a check.
Result<void> require_runtime_for_services(RuntimeKind runtime, const Role* role);

/// Fails on all that can be known against a spec's services before its repository is fetched.
Result<void> validate_services(const Spec& spec, const JobOptions& options, const Config& config);

/// The caps of the services that each of a job's sandboxes has, together.
Bytes memory_of_services(const Job& job, const JobOptions& options);

/// How much of a machine's memory the caps of sandboxes and services may add up to.
Bytes memory_for_sandboxes(Bytes machine);

/// Why `wanted` must wait for others to end. A sandbox always starts if it is alone, and so do all if none
/// has services: `max_parallel` is then what the user has allowed.
std::optional<Hold> memory_hold(const OpenWork& work, const Attempt& wanted, Bytes machine);

/// How a run counts that one of its services has cut short.
End end_with_failed_service(const Attempt& attempt, bool was_ready);

} // namespace loops::policy
