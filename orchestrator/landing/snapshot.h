#pragma once

#include "git/index.h"

namespace loops::landing {

struct SnapshotRules {
    TreeId tip;          // What its files already hold is no new leak.
    Strings artifacts;   // Paths or patterns that are stored even if ignored.
    Strings setup_paths; // Files and folders whose changes are passed over in silence.
    Strings secrets;
    Bytes max_file_size = 0;
    timespec untouched_until{}; // Nothing but the host had written to the folder by then.
};

/// Brings `index`, which holds what was checked out, up to date with `folder`. Follows no link,
/// opens only regular files, and enters no .git. Gives "path: why" for each change that stays out;
/// the index keeps what it had there.
Strings take_snapshot(const git::Repository& repository, git::Index& index, const fs::path& folder,
                      const SnapshotRules& rules);

} // namespace loops::landing
