#pragma once

#include "base/files.h"

#include <optional>
#include <stop_token>

// Finding what is damaged in a mirror, and moving it out of the way.
namespace loops::git {

/// Damage that shows without reading the objects: a missing part, or a file that was emptied.
std::optional<std::string> visible_damage(const fs::path& mirror);

/// What `git fsck` finds. It reads every object, which takes a while in a large repository.
std::optional<std::string> any_damage(const fs::path& mirror, const std::stop_token& stop = {});

/// Moves each loose object and pack that cannot be read into the mirror's damaged/. What can still be
/// read of such a pack stays. The caller holds the mirror's lock.
void set_aside_damaged_objects(const fs::path& mirror, const std::stop_token& stop);

/// Moves each branch whose history cannot be read into damaged/, because one of them fails every fetch.
void set_aside_damaged_branches(const fs::path& mirror, const std::stop_token& stop);

} // namespace loops::git
