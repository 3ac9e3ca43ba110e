#pragma once

#include "git/submodules.h"

namespace loops::git {

/// A disposable .git that borrows a mirror's objects.
struct PrivateGit {
    std::string branch;                         // The one that is checked out.
    CommitId detached;                          // What is checked out if no branch is.
    std::string base_branch;                    // What origin/HEAD names; "" for none.
    std::map<std::string, ObjectId> references; // By full name.
    fs::path objects;                           // The mirror's objects, at the path that the sandbox sees.
    fs::path index;                             // The index file to copy into the .git.
    Author author;
    fs::path work_tree;                // From the .git, if that is not the folder above it.
    std::vector<Submodule> submodules; // Those that are not checked out are marked as skipped.
    bool uses_lfs = false;
};

void write_private_git(const fs::path& folder, const PrivateGit& git);

} // namespace loops::git
