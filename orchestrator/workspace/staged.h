#pragma once

#include "git/index_file.h"
#include "workspace/git_folder.h"

#include <map>

namespace loops::workspace {

/// What an agent did to its workspace's index. The index is only read, as a list of wishes: content
/// always comes from the files, and nothing else in that .git is followed or run.
class Staged {
public:
    explicit Staged(const GitFolder& git);

    /// Why an index that is there could not be read, or "".
    [[nodiscard]] const std::string& fault() const { return fault_; }
    /// The text of .git/info/exclude.
    [[nodiscard]] const std::string& excludes() const { return excludes_; }

    /// Null if the index has no such entry.
    [[nodiscard]] const git::IndexedFile* at(const std::string& path) const;
    [[nodiscard]] bool has_inside(const std::string& folder) const;

    /// Whether a path that was checked out is no longer in the index.
    [[nodiscard]] bool lacks(const std::string& path) const {
        return !files_.empty() && !files_.contains(path);
    }
    /// After `git reset` the index may be that of an older commit, and then lacks files that are meant to
    /// stay.
    [[nodiscard]] bool was_reset() const { return was_reset_; }

private:
    std::map<std::string, git::IndexedFile> files_;
    std::string excludes_;
    std::string fault_;
    bool was_reset_ = false;
};

} // namespace loops::workspace
