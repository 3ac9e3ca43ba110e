#pragma once

#include "base/files.h"

#include <functional>
#include <sys/stat.h>

namespace loops::sandbox {

/// Visits `root` and all that can be reached under it, following no link. A folder is visited
/// before it is opened.
void walk_tree(const fs::path& root, const std::function<void(const char* path, const struct stat&)>& visit);

/// The same, but it enters a folder only if `visit` gives true for it.
void walk_part_of_tree(const fs::path& root,
                       const std::function<bool(const char* path, const struct stat&)>& visit);

/// Lets the owner read every file and use every folder. Nothing may be running in the tree.
void open_up(const fs::path& root);

/// False unless both are regular files.
bool have_same_bytes(const fs::path& one, const fs::path& other);

} // namespace loops::sandbox
