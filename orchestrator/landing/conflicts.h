#pragma once

#include "git/repository.h"
#include "model/task.h"

namespace loops::landing {

/// A task's work merged onto the job's tip. Where they conflict, the tree holds what an agent needs
/// to settle it.
struct MergedTree {
    TreeId tree;
    std::vector<Conflict> conflicts;
};

MergedTree merge_work(const git::Repository& repository, const CommitId& tip, const CommitId& work);

/// Whether a file that differs from the tip's version `before` is still as a conflict left it. In a
/// file that `conflicted` any marker counts; elsewhere only those with our own labels.
bool is_unresolved(const std::string& path, std::string_view content, std::string_view before,
                   bool conflicted);

} // namespace loops::landing
