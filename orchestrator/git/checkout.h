#pragma once

#include "git/index.h"

namespace loops::git {

struct Destination {
    fs::path folder;            // It must be empty.
    std::optional<uid_t> owner; // The user and group of the files, if not this process's.
};

/// Writes the index's files, a large tree on several threads, and notes in the index how each lies on
/// the disk. A submodule becomes an empty folder. Gives the LFS files whose content the mirror lacks, which
/// are written as pointers.
Strings write_files(const fs::path& mirror, Index& index, const Destination& destination);

/// Notes anew how each file lies in `folder`. With an old time in its index, git would take a file for
/// changed.
void refresh_index(Index& index, const fs::path& folder);

} // namespace loops::git
