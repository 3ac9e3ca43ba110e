#pragma once

#include "base/files.h"
#include "model/common.h"

namespace loops::decomposer {

/// The paths, one to a line, in about `limit` bytes at most. Where they do not all fit, deep and
/// large folders are shown as a count of their files.
std::string layout_text(const Strings& paths, std::size_t limit);

/// What the planner is shown of a commit: its layout, and the head of its README and of its
/// instructions for agents. Throws if the mirror cannot be read.
std::string survey_repository(const fs::path& mirror, const CommitId& commit, std::size_t limit);

} // namespace loops::decomposer
