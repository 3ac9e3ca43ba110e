#pragma once

#include "workspace/listing.h"

#include <functional>
#include <optional>

namespace loops::workspace {

/// What a snapshot holds of one tree.
struct KeptTree {
    fs::path folder;
    Listing listing;
};

/// Makes the folder `to`, and gives each of the tree's files a second name there. That takes no room, and
/// leaves the first tree whole. Nothing may write to either afterwards.
void link_tree(const KeptTree& tree, const fs::path& to);

/// Copies the tree into `to`, with its times and without special modes. It shares blocks on a file system
/// that can, and never a file. What `to` has already stays, and no link is written through. A path for which
/// `is_barred` is true is passed over with all that is in it. Gives what it made. Throws on failure.
Listing copy_tree(const KeptTree& tree, const fs::path& to, std::optional<uid_t> owner,
                  const std::function<bool(const std::string&)>& is_barred = {});

} // namespace loops::workspace
