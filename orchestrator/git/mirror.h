#pragma once

// A mirror as a folder: making it, locking it, and tidying up after a crash.

#include "base/files.h"

#include <stop_token>

namespace loops::git {

/// Excludes other threads and processes until the result is closed, or its process dies. Throws
/// `unavailable` if stopped while it waits.
Fd lock_folder(const fs::path& folder, const std::stop_token& stop = {});

/// Takes the mirror's lock for fetching. Makes the mirror or completes a half-made one, and removes
/// what a killed fetch left. Work on branches goes on meanwhile.
Fd claim_mirror(const fs::path& mirror, const std::stop_token& stop = {});

/// Lets a sandbox's user read the objects, whatever the umask that they were written under.
void share_objects(const fs::path& mirror);

} // namespace loops::git
