#pragma once

// Git LFS on this machine: pointers, and a mirror's store of the content that they stand for.

#include "git/index.h"

namespace loops::git {

constexpr Bytes largest_lfs_pointer = 1023;

struct LfsPointer {
    std::string oid; // The SHA-256 of the content.
    Bytes size = 0;

    /// What is committed.
    [[nodiscard]] std::string text() const;
    /// Where git-lfs keeps the content, from a .git.
    [[nodiscard]] fs::path place() const;

    bool operator==(const LfsPointer&) const = default;
};

std::optional<LfsPointer> parse_lfs_pointer(std::string_view text);
/// Reads no blob that is too large to be one.
std::optional<LfsPointer> lfs_pointer_in(const Repository& repository, const ObjectId& blob);

/// Whether any .gitattributes among `entries` names the filter.
bool uses_lfs(const Repository& repository, const std::vector<Entry>& entries);

/// The pointers among the blobs that `git rev-list` finds from these lines of revisions.
std::vector<LfsPointer> lfs_pointers_in_history(const fs::path& mirror, const std::string& revisions,
                                                const Strings& options = {});

/// A folder beside the store that no sandbox sees. It goes with this object.
class LfsDraft {
public:
    explicit LfsDraft(const fs::path& mirror);
    LfsDraft(const LfsDraft&) = delete;
    LfsDraft& operator=(const LfsDraft&) = delete;
    ~LfsDraft();

    /// Where all of a mirror's drafts are, those that a crash has left too.
    static fs::path parent(const fs::path& mirror) { return mirror / "lfs-drafts"; }

    [[nodiscard]] const fs::path& folder() const { return folder_; }

private:
    fs::path folder_;
};

/// It lies among the mirror's objects, so that a sandbox can read it. Throws when the disk fails.
class LfsStore {
public:
    explicit LfsStore(const fs::path& mirror) : objects_(mirror / "objects") {}

    /// It exists only in a mirror that has met LFS.
    [[nodiscard]] fs::path folder() const { return objects_ / "lfs"; }
    [[nodiscard]] fs::path path(const LfsPointer& pointer) const { return objects_ / pointer.place(); }
    [[nodiscard]] bool has(const LfsPointer& pointer) const;

    /// Moves a file of a draft in, durably.
    void keep(const fs::path& file, const LfsPointer& pointer) const;

private:
    fs::path objects_;
};

/// The pointer for the content of a regular file.
LfsPointer lfs_pointer_for(const fs::path& file);

/// Appends up to `size` bytes of a regular file to `target`, and follows no link.
void copy_content(const fs::path& source, const Fd& target, Bytes size);

} // namespace loops::git
