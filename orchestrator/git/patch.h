#pragma once

#include "git/changes.h"

#include <functional>

namespace loops::git {

/// Takes the next piece of a text, which may end anywhere. False if no more is wanted.
using Sink = std::function<bool(std::string_view)>;

/// A patch that `git apply` takes, binary files included. It is made as it is read, so its size takes no
/// memory. Each call throws if the mirror or a commit is missing.
struct Patch {
    fs::path mirror;
    CommitId from;
    CommitId to;

    [[nodiscard]] bool empty() const;
    void read(const Sink& sink) const;
    /// Only those of its `changes`, in their order.
    void read_files(const std::vector<Change>& changes, const Sink& sink) const;
    /// The first `size` bytes.
    [[nodiscard]] std::string beginning(Bytes size) const;
    /// Replaces the file in one step, making its folder if need be.
    void save(const fs::path& file) const;
};

/// What the commit changes from its first parent. Empty if `commit` is.
Patch patch_of_commit(const fs::path& mirror, const CommitId& commit);

} // namespace loops::git
