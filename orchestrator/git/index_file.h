#pragma once

#include "git/repository.h"

namespace loops::git {

/// One line of an index that a sandbox wrote.
struct IndexedFile {
    Entry entry;
    bool is_frozen = false; // Marked `assume-unchanged` or `skip-worktree`.
};

/// The entries in the bytes of a .git/index of version 2 or 3. libgit2 is not asked, because it also reads
/// the extensions, which a sandbox could nest until the daemon's stack overflows.
Result<std::vector<IndexedFile>> parse_index(std::string_view bytes);

} // namespace loops::git
