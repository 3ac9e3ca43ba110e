#pragma once

// Unix sockets at paths of any length. Neither kind blocks.

#include "base/files.h"

namespace loops::sandbox {

/// Replaces whatever is there, and lets any user dial it. Throws on failure.
Fd listen_at(const fs::path& path);

/// Closed if no connection waits.
Fd accept_from(const Fd& listener);

/// Closed if nothing listens there.
Fd dial(const fs::path& path);

} // namespace loops::sandbox
