#pragma once

// Made-up trees, which the gate's probes run on.

#include "checks/check_files.h"
#include "git/index.h"
#include "model/gate.h"
#include "model/spec.h"

namespace loops::landing {

/// A tree with some of its files changed.
class TreeEditor {
public:
    TreeEditor(const git::Repository& repository, TreeId tree)
        : repository_(repository), tree_(std::move(tree)) {}

    /// An empty `entry` removes the file.
    void set(const std::string& path, std::optional<git::Entry> entry) { edits_[path] = std::move(entry); }
    /// Keeps the rest of `entry`.
    void write(git::Entry entry, std::string_view content);
    [[nodiscard]] TreeId finish() const;

private:
    const git::Repository& repository_;
    TreeId tree_;
    std::map<std::string, std::optional<git::Entry>> edits_;
};

std::vector<git::Entry> files_of(const git::Repository& repository, const TreeId& tree);

/// Its content if it is a regular file that is not too large to look into, and else "".
std::string text_of(const git::Repository& repository, const std::optional<git::Entry>& entry);

/// The tree of the reference's commit with its overlays' changes. Where those conflict, the overlay wins.
TreeId reference_tree(const git::Repository& repository, const Reference& reference);

/// The check files of `verify` or `until`, as they are in `tree`.
checks::CheckFiles check_files(const git::Repository& repository, const TreeId& tree,
                               const JobOptions& options, Check check);

} // namespace loops::landing
