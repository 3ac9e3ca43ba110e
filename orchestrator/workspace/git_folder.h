#pragma once

#include "git/submodules.h"

namespace loops::workspace {

/// Whether `path` is a folder that is reached from `root` through no link.
bool is_own_folder(const fs::path& root, const fs::path& path);

/// What the .gitmodules in `folder` declares.
git::Submodules gitmodules_in(const fs::path& folder);

/// The .git of a workspace or of one of its submodules, as a sandbox left it. A few of its files are read as
/// plain bytes. It is never opened as a repository, and nothing leads out of the workspace.
class GitFolder {
public:
    /// `path` is the submodule's, or "" for the workspace itself.
    GitFolder(fs::path workspace, const std::string& path);

    [[nodiscard]] bool has(const fs::path& file) const;
    [[nodiscard]] Result<std::string> read(const fs::path& file, Bytes limit) const;

    /// The commit that is checked out, or "" if that cannot be told.
    [[nodiscard]] CommitId head() const;

private:
    fs::path workspace_;
    fs::path folder_; // From the workspace.
};

} // namespace loops::workspace
