#pragma once

#include "base/text.h"

namespace loops::workspace {

/// What a checkout lacks, by path.
struct Absent {
    Strings submodules;
    Strings lfs_files;

    [[nodiscard]] Strings notes() const;
};

} // namespace loops::workspace
