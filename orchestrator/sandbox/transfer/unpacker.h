#pragma once

#include "base/files.h"
#include "base/text.h"

#include <limits>

namespace loops::sandbox {

/// Where a parcel may write.
struct Destination {
    fs::path root;
    Strings parts; // Folders that are in `root`.
    Bytes limit = std::numeric_limits<Bytes>::max();
    /// The parcel has all that these parts should hold. Anything else in them is removed.
    bool is_whole = false;
};

/// Applies a parcel. Whatever that holds, nothing is written outside the parts. Throws on failure.
void unpack(const fs::path& parcel, const Destination& destination);

} // namespace loops::sandbox
