#pragma once

#include "git/index.h"
#include "git/submodules.h"
#include "sandbox/by_products.h"
#include "workspace/listing.h"

#include <set>

namespace loops::workspace {

struct CaptureRules {
    fs::path mirror;
    TreeId tip;        // What its files already hold is no new leak.
    Strings artifacts; // Paths or patterns that are stored even if ignored.
    std::map<std::string, sandbox::Original> by_products;
    Listing lent;                      // What came from a snapshot, in the order of its paths.
    std::set<std::string> empty_files; // Those that are known to be empty on purpose.
    bool has_crossed_reboot = false;   // Then any file may have lost a part.
    Strings secrets;
    Bytes max_file_size = 0;
    Bytes lfs_room = 0;                 // For all new LFS objects together.
    std::vector<git::Entry> submodules; // Those that are new, or point to another commit.
    timespec untouched_until{};         // Nothing but the host had written to the folder by then.
};

struct Capture {
    std::vector<LeftOut> left_out; // The index keeps what it had at these paths.
    Strings written;               // The paths that are new or changed.
};

/// Brings `index`, which holds what was checked out, up to date with `folder`. Follows no link, and opens
/// only regular files.
Capture capture_files(const git::Repository& repository, git::Index& index, const fs::path& folder,
                      const CaptureRules& rules);

} // namespace loops::workspace
