#pragma once

#include "base/files.h"

namespace loops::sandbox {

/// Reaches the entries of a tree one folder at a time, so that no link in it can lead elsewhere.
class TreeCursor {
public:
    explicit TreeCursor(fs::path root) : root_(std::move(root)) {}

    struct Place {
        int folder = -1; // Negative if some step is not a folder. It is valid until the next call.
        std::string name;
    };

    /// Throws if `path` is not a plain way down.
    Place find(const std::string& path);

    /// For when folders may have been removed.
    void forget() { folder_ = Fd(); }

private:
    fs::path root_;
    std::string folder_path_;
    Fd folder_;
};

} // namespace loops::sandbox
