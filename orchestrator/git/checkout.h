#pragma once

#include "git/index.h"

namespace loops::git {

/// Writes the index's files into an empty folder, and notes in the index how each lies on the disk.
/// A submodule becomes an empty folder.
void write_files(const Repository& repository, Index& index, const fs::path& folder);

/// A disposable .git that borrows a mirror's objects.
struct PrivateGit {
    std::string branch;                         // The one that is checked out.
    std::map<std::string, ObjectId> references; // By full name.
    fs::path objects;                           // As its user sees them.
    fs::path index;                             // Copied in.
    Author author;
};

void write_private_git(const fs::path& folder, const PrivateGit& git);

} // namespace loops::git
