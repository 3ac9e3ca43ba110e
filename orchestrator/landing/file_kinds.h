#pragma once

#include "landing/trees.h"

#include <map>

namespace loops::landing {

/// Those of the changed `paths` whose names mislead, each with what its text and its users show it to be. The
/// old tree decides for every file that it has, so a change cannot talk the gate out of one.
std::map<std::string, checks::FileKind> kinds_by_content(const Strings& paths,
                                                         const git::Repository& repository,
                                                         const TreeId& before, const TreeId& after,
                                                         const checks::CheckFiles& files);

} // namespace loops::landing
