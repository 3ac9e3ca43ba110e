#pragma once

#include "git/repository.h"

namespace loops::git {

/// One file that two commits treat in ways that do not merge. A side that deleted it, or never had
/// it, is empty. The paths differ where it was renamed.
struct Clash {
    std::optional<Entry> ancestor;
    std::optional<Entry> ours;
    std::optional<Entry> theirs;
};

struct TreeMerge {
    std::vector<Entry> settled; // May hold a file and a folder of one name.
    std::vector<Clash> clashes;
};

/// Merges in memory, following renames and the `merge` attributes of `ours`.
TreeMerge merge_commits(const Repository& repository, const CommitId& ours, const CommitId& theirs);

/// What stands after each kind of conflict marker.
struct MarkerLabels {
    const char* ancestor;
    const char* ours;
    const char* theirs;
};

struct TextMerge {
    std::string text;
    bool has_markers = false;
};

TextMerge merge_text(const std::string& ancestor, const std::string& ours, const std::string& theirs,
                     const MarkerLabels& labels);

} // namespace loops::git
