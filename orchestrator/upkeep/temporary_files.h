#pragma once

#include "model/home.h"

namespace loops::upkeep {

/// The temporary files and folders in a home. One that is old was left by a process that was killed.
std::vector<fs::path> temporary_paths(const Home& home);

} // namespace loops::upkeep
