#pragma once

#include "git/lfs.h"
#include "workspace/workspace_files.h"

namespace loops::workspace {

/// Stores the new and changed files of one workspace that are under Git LFS.
class LfsCapture {
public:
    LfsCapture(const git::Repository& repository, const CaptureRules& rules)
        : repository_(repository), rules_(rules), store_(rules.mirror), room_(rules.lfs_room) {}

    /// The blob of the file's pointer, once its content is durably in the store, or why it stays out. Throws
    /// when the disk fails. The file is not empty.
    Result<git::ObjectId> store(const FoundFile& file);

private:
    [[nodiscard]] std::optional<std::string> leak_in(const fs::path& copy, const std::string& path) const;

    const git::Repository& repository_;
    const CaptureRules& rules_;
    git::LfsStore store_;
    Bytes room_;
};

} // namespace loops::workspace
