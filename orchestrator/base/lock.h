#pragma once

// Locks that exclude other threads and processes until the result is closed, or its process dies.
// Each throws on failure, and `unavailable` if it is stopped while it waits.

#include "base/files.h"

#include <stop_token>

namespace loops::inline base {

Fd lock_folder(const fs::path& folder, const std::stop_token& stop = {});

/// Excludes only `lock_folder`. Any number may be held at once.
Fd lock_folder_shared(const fs::path& folder);

/// Makes the file if need be.
Fd lock_file(const fs::path& file, const std::stop_token& stop = {});

} // namespace loops::inline base
