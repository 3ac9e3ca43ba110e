#pragma once

#include "git/index.h"
#include "git/private_git.h"
#include "workspace/absent.h"
#include "workspace/workspace.h"

namespace loops::workspace {

/// What the host keeps about a submodule that it has checked out, where no sandbox sees it.
class SubmoduleRecord {
public:
    /// `path` is from the top of the workspace.
    SubmoduleRecord(const WorkspacePaths& paths, const std::string& path);

    static fs::path parent(const WorkspacePaths& paths) { return paths.index_folder / "submodules"; }

    [[nodiscard]] fs::path index_file() const { return folder_ / "index"; }
    [[nodiscard]] fs::path commit_file() const { return folder_ / "commit"; }
    /// "" if nothing was checked out at that path.
    [[nodiscard]] CommitId commit() const { return CommitId(read_file(commit_file()).value_or("")); }

private:
    fs::path folder_;
};

/// `entries`, with the files of each submodule that was checked out in its place. In the order of the paths.
std::vector<git::Entry> with_submodule_files(const fs::path& mirror, const WorkspacePaths& paths,
                                             std::vector<git::Entry> entries);

/// Fills the empty folders that a checkout has for its submodules, nested ones too, from what the mirror
/// holds. Their .git folders are written apart, because a warm start changes the files' times in between.
class SubmoduleCheckout {
public:
    SubmoduleCheckout(const landing::JobMirror& mirror, const WorkspacePaths& paths, Absent& absent)
        : mirror_(mirror), paths_(paths), absent_(absent) {}

    /// Takes the entries of the workspace's own `tree`, and gives the submodules for its own .git.
    std::vector<git::Submodule> write_files(const git::Repository& repository, const TreeId& tree,
                                            const std::vector<git::Entry>& entries);

    /// Notes in each index how the files lie on the disk now.
    void refresh_indexes() const;

    void write_git_folders(Durability durability) const;

private:
    struct Part {
        std::string path; // From the top of the workspace, as is `git_folder`.
        fs::path git_folder;
        int depth = 0;
        git::PrivateGit git;
    };

    void write_below(Part& parent, const git::Submodules& declared, const std::vector<git::Entry>& entries);
    void write_part(Part part);
    [[nodiscard]] fs::path git_folder_for(const Part& parent, const git::Submodule& submodule,
                                          const git::Submodules& declared) const;

    const landing::JobMirror& mirror_;
    const WorkspacePaths& paths_;
    Absent& absent_;
    std::vector<Part> parts_;
};

} // namespace loops::workspace
