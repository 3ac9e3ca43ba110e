#pragma once

#include "git/repository.h"

namespace loops::workspace {

/// Notes on what a checkout of these entries lacks: submodules and the content of LFS files.
Strings absent_content(const git::Repository& repository, const std::vector<git::Entry>& entries);

} // namespace loops::workspace
