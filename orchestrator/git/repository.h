#pragma once

#include "base/files.h"
#include "model/common.h"

#include <memory>
#include <mutex>

namespace loops::git {

using ObjectId = std::string;

enum class FileMode : std::uint16_t {
    plain = 0100644,
    executable = 0100755,
    link = 0120000,
    gitlink = 0160000
};

/// One file of a tree.
struct Entry {
    std::string path;
    FileMode mode = FileMode::plain;
    ObjectId id;
    // The low bits of what was on the disk, for a file that has been checked out.
    std::uint32_t size = 0;
    std::uint32_t inode = 0;

    [[nodiscard]] bool is_regular() const { return one_of(mode, FileMode::plain, FileMode::executable); }
    [[nodiscard]] bool holds_attributes() const {
        return path == ".gitattributes" || path.ends_with("/.gitattributes");
    }
};

struct Commit {
    TreeId tree;
    std::vector<CommitId> parents;
    std::string message;

    bool operator==(const Commit&) const = default;
};

/// An open mirror, for one thread. What it writes is on the disk when the call returns. Throws when
/// the disk fails or an object is missing.
class Repository {
public:
    explicit Repository(const fs::path& mirror);
    ~Repository();

    [[nodiscard]] const fs::path& mirror() const { return mirror_; }
    [[nodiscard]] bool has_object(const ObjectId& id) const;
    [[nodiscard]] bool has_commit(const CommitId& id) const;

    [[nodiscard]] std::optional<CommitId> branch(const std::string& name) const;
    void set_branch(const std::string& name, const CommitId& commit) const;
    /// Moves a branch only if it is at `from`. True if it is at `to` afterwards.
    [[nodiscard]] bool swap_branch(const std::string& name, const CommitId& from, const CommitId& to) const;
    /// The references that begin with `prefix`, by the rest of their names.
    [[nodiscard]] std::map<std::string, CommitId> references(const std::string& prefix) const;

    [[nodiscard]] Commit commit(const CommitId& id) const;
    [[nodiscard]] CommitId write_commit(const Commit& commit, const Author& author, Time time) const;
    /// Whether `ancestor` is `commit` or in its history.
    [[nodiscard]] bool reaches(const CommitId& commit, const CommitId& ancestor) const;

    /// The latest commit that both have in their history, if there is one.
    [[nodiscard]] std::optional<CommitId> merge_base(const CommitId& one, const CommitId& other) const;

    /// Empty if the path is missing or is a folder.
    [[nodiscard]] std::optional<Entry> entry(const TreeId& tree, const std::string& path) const;
    /// The content of a regular file.
    [[nodiscard]] std::optional<std::string> file(const TreeId& tree, const std::string& path) const;
    /// Every path that differs. A rename counts under both of its names.
    [[nodiscard]] Strings changed_paths(const TreeId& from, const TreeId& to) const;

    [[nodiscard]] std::string blob(const ObjectId& id) const;
    /// Reads only its header.
    [[nodiscard]] Bytes blob_size(const ObjectId& id) const;
    [[nodiscard]] ObjectId write_blob(std::string_view content) const;

    struct Handle;
    [[nodiscard]] const Handle& handle() const { return *handle_; }

private:
    fs::path mirror_;
    Fd pin_;
    std::unique_ptr<Handle> handle_;
};

constexpr Bytes large_file = 256 * kib;

/// To be held while a large file is in memory, so that the process has one such file at a time, however many
/// workers there are. Locks nothing unless `is_large`.
[[nodiscard]] std::unique_lock<std::mutex> turn_for_large_file(bool is_large);

bool is_branch_name(const std::string& name);

/// The name that `content` would have as a blob.
ObjectId hash_blob(std::string_view content);

/// The name that a regular file would have as a blob. Stores nothing, and takes little memory.
ObjectId hash_file(const fs::path& path);

} // namespace loops::git
