#pragma once

// What an agent did to a workspace's submodules. Only the commit that one points to can land.

#include "workspace/capture.h"
#include "workspace/workspace.h"

namespace loops::workspace {

/// The submodules that the agent added, or moved to another commit or URL, staged or not.
std::vector<SubmoduleMove> moved_submodules(const WorkspacePaths& paths, const CaptureRules& rules);

/// The submodules in `index` whose files differ from their commit, but for those in `refused`.
std::vector<LeftOut> edited_submodules(const WorkspacePaths& paths, const CaptureRules& rules,
                                       const git::Index& index, const std::vector<LeftOut>& refused);

} // namespace loops::workspace
