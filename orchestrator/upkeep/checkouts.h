#pragma once

#include "upkeep/gc.h"

// results/JOB/workspace is only a view of the job's branch, so it may go long before the job does.
namespace loops::upkeep {

/// Oldest first.
std::vector<fs::path> result_checkouts(const Home& home);

/// Removes the oldest of them, while the disk has less free than `min_free_space`.
std::vector<Removal> free_disk_of_checkouts(const Home& home, const Settings& settings);

} // namespace loops::upkeep
