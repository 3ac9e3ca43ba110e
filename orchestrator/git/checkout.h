#pragma once

#include "git/index.h"

namespace loops::git {

struct Destination {
    fs::path folder;            // It must be empty.
    std::optional<uid_t> owner; // The user and group of the files, if not this process's.
};

/// Writes the index's files, a large tree on several threads, and notes in the index how each lies on
/// the disk. A submodule becomes an empty folder.
void write_files(const fs::path& mirror, Index& index, const Destination& destination);

/// A disposable .git that borrows a mirror's objects.
struct PrivateGit {
    std::string branch;                         // The one that is checked out.
    std::string base_branch;                    // What origin/HEAD names; "" for none.
    std::map<std::string, ObjectId> references; // By full name.
    fs::path objects;                           // The mirror's objects, at the path that the sandbox sees.
    fs::path index;                             // The index file to copy into the .git.
    Author author;
};

void write_private_git(const fs::path& folder, const PrivateGit& git);

} // namespace loops::git
