#pragma once

// From the mirror to a workspace and back. All of these throw when the disk or the mirror fails.

#include "git/submodules.h"
#include "landing/job_mirror.h"
#include "sandbox/by_products.h"
#include "workspace/tree_copy.h"

#include <set>

namespace loops::workspace {

/// Where a workspace is. `index_folder` is a folder that no sandbox sees, for the host's own index and
/// for the commit that was checked out, so that a restarted daemon can still collect.
struct WorkspacePaths {
    fs::path tree;
    fs::path index_folder;
    fs::path objects_inside; // Where the private .git finds the mirror's objects.
    /// Who is to have the files. Given away later, each would look changed and have to be read again.
    std::optional<uid_t> owner;

    [[nodiscard]] fs::path index_file() const { return index_folder / "index"; }
    [[nodiscard]] fs::path objects_for(const fs::path& mirror) const {
        return objects_inside.empty() ? mirror / "objects" : objects_inside;
    }
};

struct Prepared {
    std::vector<Conflict> conflicts;
    Strings notes; // What is not checked out: submodules, LFS files.
};

/// Checks out `tip` merged with the task's unlanded work, with markers where they conflict, on the
/// task's branch. The private .git also knows the job's branch and the base branch.
/// What a check had `built` is added, and stays out of the commit.
Prepared prepare_workspace(const landing::JobMirror& mirror, const Task& task, const CommitId& tip,
                           const WorkspacePaths& paths, const KeptTree* built = nullptr);

/// Checks out one commit on the job's branch, for a check or for results/.
void check_out(const landing::JobMirror& mirror, const CommitId& commit, const WorkspacePaths& paths,
               const KeptTree* built = nullptr);

/// The folder itself stays, because a container that mounts it may be in the making.
void empty_folder(const fs::path& folder);

struct Stored {
    CommitId commit;      // The new head of the task's branch. Its first parent is the tip it began from.
    bool changed = false; // Whether the commit differs from that tip.
    std::vector<LeftOut> left_out;
    Strings recovered; // The paths in the task's `left_out` that this commit has after all.
    Strings missing_artifacts;
    Strings markers; // Paths in which a conflict's markers remain.
};

/// What the guest recorded about a workspace's files, and whether they can be trusted.
struct GuestRecords {
    std::map<std::string, sandbox::Original> by_products; // These are left out without a note.
    std::set<std::string> empty_files;
    bool has_crossed_reboot = false;
};

/// A submodule, with the commit that it is to point to.
struct SubmoduleMove {
    git::Submodule submodule;
    CommitId commit;
    bool changes_source = false; // It was there before, with another URL or with `update = none`.
};

/// Gives the reason why a move may not land, if there is one. No repository is open while it runs.
using MoveObjection = std::function<std::optional<std::string>(const SubmoduleMove&)>;

/// Commits the workspace's files to the task's branch, durably. Safe to repeat.
Stored store_workspace(const landing::JobMirror& mirror, const Task& task, const Attempt& attempt,
                       const WorkspacePaths& paths, GuestRecords records, const MoveObjection& objection_to);

} // namespace loops::workspace
