#pragma once

#include "model/task.h"
#include "workspace/capture.h"

namespace loops::workspace {

/// The paths that were left out earlier, and are now committed or named in a .gitignore.
Strings recovered_paths(const Task& task, const Capture& capture, const git::Repository& repository,
                        const TreeId& tree);

} // namespace loops::workspace
