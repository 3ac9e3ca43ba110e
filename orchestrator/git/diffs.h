#pragma once

// What changes.cpp and patch.cpp share.

#include "git/handles.h"
#include "git/patch.h"

namespace loops::git {

DiffPtr diff_commits(const Repository& repository, const CommitId& from, const CommitId& to,
                     std::uint32_t flags);

void find_renames(const DiffPtr& diff);

/// libgit2 takes some 150 bytes for each line that it compares. So a diff with a large file is left to the
/// `git` program, whose memory goes when it ends.
bool is_large(const Repository& repository, const git_diff_delta& delta);
bool has_large_file(const Repository& repository, const DiffPtr& diff);

/// Hands over the output of `git diff-tree` with these options, and with renames.
void run_diff_tree(const Patch& patch, const Strings& options, const Sink& sink, const Strings& paths = {});

} // namespace loops::git
