#pragma once

#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

#include <array>
#include <map>

namespace loops::guest {

/// By relative path, what shows that a file has changed: inode, mode, size and time.
using FileStamps = std::map<std::string, std::array<std::int64_t, 4>>;

/// All but the folders and the top .git. Any change after it returns gives another stamp.
FileStamps stamp_files(const fs::path& workspace);

/// The paths that differ between `before` and `between`, and not between that and `after`.
Strings changed_only_at_first(const FileStamps& before, const FileStamps& between, const FileStamps& after);

/// When anything in the tree last changed.
Time last_change(const fs::path& tree);

} // namespace loops::guest
