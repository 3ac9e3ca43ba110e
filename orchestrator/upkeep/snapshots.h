#pragma once

#include "upkeep/gc.h"

namespace loops::upkeep {

/// Removes the least recently used snapshots, while the disk has less free than `min_free_space`.
std::vector<Removal> free_disk_of_snapshots(const Home& home, const Settings& settings);

} // namespace loops::upkeep
