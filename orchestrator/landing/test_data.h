#pragma once

#include "landing/trees.h"

namespace loops::landing {

/// Those of the changed `paths` that the old checks mention and no code does, though their names say nothing.
std::set<std::string> test_data_among(const Strings& paths, const git::Repository& repository,
                                      const TreeId& before, const TreeId& after,
                                      const checks::CheckFiles& files, Check check);

} // namespace loops::landing
