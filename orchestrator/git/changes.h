#pragma once

// Reading a mirror. These open it for the one call, and throw if it or a commit is missing.

#include "base/files.h"
#include "model/job.h"
#include <functional>

namespace loops::git {

enum class ChangeKind : std::uint8_t { added, modified, deleted, renamed };
constexpr auto enum_names(ChangeKind) { return names("added", "modified", "deleted", "renamed"); }

struct Change {
    ChangeKind kind = ChangeKind::modified;
    std::string path;
    std::string old_path; // If renamed.
    std::size_t added = 0;
    std::size_t removed = 0;
    bool is_binary = false;
};

std::vector<Change> changes(const fs::path& mirror, const CommitId& from, const CommitId& to);

ChangeSize size_of(const std::vector<Change>& changes);

CommitId first_parent(const fs::path& mirror, const CommitId& commit);

Strings list_files(const fs::path& mirror, const CommitId& commit);

/// Hands over the regular files whose paths `is_wanted`, in order, until `take` gives false.
void read_files(const fs::path& mirror, const CommitId& commit,
                const std::function<bool(const std::string& path)>& is_wanted,
                const std::function<bool(const std::string& path, const std::string& content)>& take);

/// Empty if there is no regular file at that path.
std::optional<std::string> file_at(const fs::path& mirror, const CommitId& commit, const std::string& path);

} // namespace loops::git
