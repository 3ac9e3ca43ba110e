#pragma once

// Downloads and uploads, by the `git-lfs` program. It runs in a repository that is made for the one transfer
// and holds only pointers, so it never sees a .lfsconfig. Both throw as `fetch` does.

#include "git/lfs.h"
#include "git/transport.h"

namespace loops::git {

struct LfsRemote {
    Remote git;
    std::string url; // Of the LFS server, or "" for the one that belongs to the repository.
};

/// Brings the objects into the mirror's store. Those that arrive are kept even if others fail.
void download_lfs_objects(const LfsRemote& remote, const std::vector<LfsPointer>& pointers);

/// Sends those of the store's objects that the server lacks, for a push to `branch`.
void upload_lfs_objects(const LfsRemote& remote, const std::vector<LfsPointer>& pointers,
                        const std::string& branch);

} // namespace loops::git
