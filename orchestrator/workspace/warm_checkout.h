#pragma once

#include "git/repository.h"
#include "workspace/workspace.h"

namespace loops::workspace {

/// Adds `built` to a fresh checkout of `entries`, and sets the times so that an incremental build sees what
/// differs from the snapshot's commit as new, and all else as it was. Gives what it added.
/// The file system's clock must be past every time in `built`.
Listing warm_up(const KeptTree& built, const git::Repository& repository, std::vector<git::Entry> entries,
                const WorkspacePaths& paths);

} // namespace loops::workspace
