#pragma once

// A card's changes: a job's from its base to its tip, and a task's landed commits and then its unlanded work.

#include "git/patch.h"
#include "landing/review_order.h"
#include "store/store.h"

namespace loops::views {

struct ChangedFile : landing::ReviewedFile {
    CommitId from;
    CommitId to;
    bool holds_push = false; // It is protected, and the job waits for its approval.
};

/// In the order for review. A path comes once for each of a task's commits that changes it.
std::vector<ChangedFile> changed_files(Store& store, std::string_view card);

struct DiffRequest {
    bool is_brief = false; // A file that folds gets one line, so `git apply` cannot take the result.
    std::string path;      // Only this file, which then does not fold.
};

/// In the same order. True if it is that of a running agent's workspace.
bool read_diff(Store& store, std::string_view card, const DiffRequest& request, const git::Sink& sink);

struct Diff {
    std::string patch;
    bool is_live = false;
};

/// The first `size` bytes of that.
Diff diff(Store& store, std::string_view card, const DiffRequest& request, Bytes size);

/// Throws unless `commit` is one of those that the card's changes lie between, and has such a file.
std::string file_of_diff(Store& store, std::string_view card, const CommitId& commit,
                         const std::string& path);

/// "+12 -3", or why its lines are not counted.
std::string size_of_change(const landing::ReviewedFile& file);

} // namespace loops::views
