#pragma once

#include "base/text.h"

namespace loops::inline base {

/// The rules of the .gitignore files on the way from a tree's top to one folder. libgit2's own would
/// read a workspace through its links, and drops a `!` line that undoes a parent folder's rule.
class IgnoreRules {
public:
    /// These rules and those of a .gitignore in `folder`, which is "" or ends in a slash.
    [[nodiscard]] IgnoreRules with(const std::string& folder, std::string_view text) const;

    /// Whether the rules name this very path. The caller minds the folders above it.
    [[nodiscard]] bool ignores(const std::string& path, bool is_folder) const;

private:
    struct Rule {
        std::size_t depth = 0; // Of its file's folder.
        Strings parts;
        bool negated = false;
        bool folders_only = false;
    };

    std::vector<Rule> rules_;
};

/// Whether a path or pattern, taken from the tree's top, names this very path.
bool names_path(const std::string& pattern, const std::string& path);

/// Whether it names `path` or a folder above it.
bool covers(const std::string& pattern, const std::string& path);

/// Whether it could name anything inside `folder`.
bool may_cover_inside(const std::string& pattern, const std::string& folder);

} // namespace loops::inline base
