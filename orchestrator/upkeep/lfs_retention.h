#pragma once

#include "upkeep/gc.h"

namespace loops::upkeep {

/// Removes the old versions of LFS files from a mirror that no open job uses. What stays is the content of
/// each branch's latest commit, and of all work that is not in a base branch. Gives the size that it frees.
Bytes prune_lfs_objects(const Home& home, board::Board& board, const fs::path& mirror,
                        const GcRequest& request);

} // namespace loops::upkeep
