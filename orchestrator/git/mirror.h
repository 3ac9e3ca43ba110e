#pragma once

// A mirror as a folder: making it, locking it, packing it, and tidying up after a crash.

#include "base/files.h"
#include "base/process.h"

#include <stop_token>

namespace loops::git {

/// Takes the mirror's lock for fetching. Makes the mirror or completes a half-made one, and removes
/// what a killed fetch left. Work on branches goes on meanwhile.
Fd lock_mirror(const fs::path& mirror, const std::stop_token& stop = {});

/// Writes the mirror's own settings, and the folders that it needs. Its objects and branches stay.
void make_mirror(const fs::path& mirror);

/// Runs git on a mirror alone, with no server. Throws only if git cannot be started.
Finished run_in_mirror(const fs::path& mirror, const Strings& arguments, const std::stop_token& stop = {},
                       const std::string& input = "");

/// Keeps `pack_mirror` away until the result is closed. Any number may be held at once.
Fd pin_objects(const fs::path& mirror);

/// Rolls the loose objects and the small packs into one pack, if there are many. Every object stays,
/// with or without a reference, and can be read from a workspace throughout. Throws on failure.
void pack_mirror(const fs::path& mirror, const std::stop_token& stop = {});

/// Lets a sandbox's user read the objects, whatever the umask that they were written under.
void share_objects(const fs::path& mirror);

} // namespace loops::git
