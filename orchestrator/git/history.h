#pragma once

#include "base/files.h"
#include "model/common.h"

namespace loops::git {

/// The subjects of a few commits up to `commit`, as samples of the project's style. Merges and the daemon's
/// own commits are left out.
Strings recent_subjects(const fs::path& mirror, const CommitId& commit);

} // namespace loops::git
