#pragma once

#include "base/files.h"

#include <sys/stat.h>
#include <vector>

namespace loops::workspace {

/// A file's time of modification, since 1970.
using FileTime = std::chrono::nanoseconds;

FileTime time_of(const struct stat& status);

/// The time that a file in `folder` would get now. It can differ from the wall clock's.
FileTime present_file_time(const fs::path& folder);

/// Sets the time of `path`, taken from the open `folder`. Follows no link at its end. Throws on failure.
void set_time(const Fd& folder, const std::string& path, FileTime time);

/// Throws on failure.
Fd open_folder(const fs::path& folder);

/// "" for a path at the top.
std::string_view parent_of(std::string_view path);

/// One path of a tree, as a check left it.
struct Listed {
    /// A snapshot holds the first three. Of the others it has only this record.
    enum class Kind : std::uint8_t { folder, file, link, tracked_folder, tracked };

    Kind kind = Kind::file;
    std::string path; // The top of a workspace is ".".
    mode_t mode = 0;
    Bytes size = 0;
    FileTime time{};
    /// For `tracked`, its blob, or "" if the check changed it. For `file`, an earlier name of the same file.
    std::string source;

    [[nodiscard]] bool is_held() const { return kind <= Kind::link; }
    [[nodiscard]] bool is_held_file() const { return kind == Kind::file || kind == Kind::link; }
};

/// Each folder comes before what is in it.
using Listing = std::vector<Listed>;

std::string listing_text(const Listing& listing);
/// Throws if the file is missing or damaged.
Listing read_listing(const fs::path& file);

/// What a copy takes on the disk, in which no file is sparse.
Bytes size_of_copy(const Listing& listing);

} // namespace loops::workspace
