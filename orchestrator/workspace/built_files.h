#pragma once

// Finds what a check that has ended left behind. No link is followed, and special files are passed over.

#include "workspace/workspace.h"

namespace loops::workspace {

/// Everything under `folder`.
Listing list_all(const fs::path& folder);

/// The files that git ignores, the folders of dependencies or build output that a commit would leave out,
/// and the times of what was checked out.
Listing list_built_files(const fs::path& mirror, const WorkspacePaths& paths);

} // namespace loops::workspace
