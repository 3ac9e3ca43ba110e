#pragma once

#include "git/repository.h"
#include "sandbox/runtime.h"

namespace loops::attempts {

/// Gives each service the files of `commit` that it mounts, as a checkout would have them. A source that the
/// commit lacks is a folder for the service's own data, which needs no place. Throws on failure.
void read_service_files(const fs::path& mirror, const CommitId& commit, sandbox::Sandbox& sandbox);

} // namespace loops::attempts
