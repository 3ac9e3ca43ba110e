#pragma once

// Whether a file of a workspace is still what was checked out.

#include "git/index.h"

namespace loops::workspace {

/// Whether nothing has been done to the file since `time`. No program can set a ctime, as it can an mtime.
bool is_older(const struct stat& status, const timespec& time);

/// Whether a file of `size` bytes can be all that a power cut has left of one of `whole` bytes.
bool may_be_rest_of(Bytes size, Bytes whole);

/// Whether a file that is not empty has a mark of a power cut: it ends with a page, or has zeros where a page
/// or its end never reached the disk. A sound file may have these too.
bool looks_cut_short(const fs::path& file);

/// Goes by times, and reads nothing. False says only that the file may have changed since `until`.
bool is_untouched(const git::Entry& entry, const struct stat& status, const timespec& until);

/// Goes by content: whether `file`, which has `mode`, is what a checkout of `entry` from `index` writes.
bool holds_entry(const fs::path& file, mode_t mode, const git::Entry& entry,
                 const git::Repository& repository, const git::Index& index);

} // namespace loops::workspace
