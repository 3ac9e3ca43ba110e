#pragma once

#include "workspace/capture.h"
#include "workspace/staged.h"
#include "workspace/tracked_files.h"

namespace loops::workspace {

/// A regular file or a link that is to be in the commit, if its content may be.
struct FoundFile {
    std::string path;
    /// In the workspace, or the copy that was made before a check rewrote it. An `fs::path` would take ten
    /// times the memory.
    std::string source;
    struct stat status{};
    const git::Entry* before = nullptr; // As it was checked out.
};

struct WorkspaceFiles {
    std::vector<FoundFile> files;
    std::vector<LeftOut> left_out; // Folders.
};

/// Finds what `git add --all` would take, with what the agent staged by force and without by-products.
/// Marks in `tracked` each checked-out file that stays. Follows no link, and enters no .git.
WorkspaceFiles find_files(const git::Repository& repository, const fs::path& root, const CaptureRules& rules,
                          const Staged& staged, TrackedFiles& tracked);

/// Sorted.
Strings names_in(const fs::path& folder);

/// Gives the owner back the rights that an agent took away. `status` is not that of a link.
bool make_readable(const fs::path& path, const struct stat& status);

} // namespace loops::workspace
