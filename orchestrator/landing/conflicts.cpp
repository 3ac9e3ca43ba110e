#include "landing/conflicts.h"

#include "git/index.h"
#include "git/lfs.h"
#include "git/merge.h"
#include "landing/mergeable_files.h"

#include <fmt/core.h>

namespace loops::landing {
namespace {

using git::Clash;
using git::Entry;

constexpr git::MarkerLabels marker_labels{
    .ancestor = "before both changes", .ours = "landed on the job's branch", .theirs = "this task's work"};
/// Ends the name of a file that had to make way for another, or for a folder.
constexpr std::string_view aside_suffix = ".loops-conflict";

bool is_binary(std::string_view content) {
    return content.substr(0, 8000).find('\0') != std::string_view::npos || git::parse_lfs_pointer(content);
}

std::size_t count_markers(std::string_view text, bool any_label) {
    std::size_t count = 0;
    for (std::string_view previous; !text.empty();) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        line.remove_suffix(line.ends_with('\r') ? 1 : 0);
        const std::string_view sign = line.substr(0, line.find(' '));
        if (one_of(sign, "<<<<<<<", "|||||||", ">>>>>>>")) {
            const std::string_view label = trim(line.substr(sign.size()));
            count +=
                any_label || one_of(label, marker_labels.ancestor, marker_labels.ours, marker_labels.theirs);
        } else if (line == "=======") {
            // Below a line of seven characters, this is the underline of a heading.
            count += any_label && previous.size() != line.size();
        }
        previous = line;
    }
    return count;
}

/// Builds the merged tree, one clash at a time.
class Settlement {
public:
    Settlement(const git::Repository& repository, const CommitId& tip, const CommitId& work,
               std::vector<Entry> settled)
        : repository_(repository), tip_(tip.substr(0, 12)), work_(work.substr(0, 12)) {
        for (Entry& entry : settled) {
            files_.emplace(entry.path, std::move(entry));
        }
    }

    void settle(const Clash& clash) {
        if (clash.ours && clash.theirs) {
            settle_both(clash);
            return;
        }
        const Entry& kept = clash.ours ? *clash.ours : *clash.theirs;
        const char* keeper = clash.ours ? "The job's branch" : "This task";
        const char* other = clash.ours ? "this task" : "the job's branch";
        std::string detail;
        if (clash.ancestor && (clash.ancestor->path != kept.path || clash.ancestor->id != kept.id ||
                               clash.ancestor->mode != kept.mode)) {
            const std::string did = clash.ancestor->path == kept.path
                                        ? "changed this file"
                                        : "renamed " + clash.ancestor->path + " to this";
            detail =
                fmt::format("{} {}, and {} deleted it. The workspace holds the file: keep it or delete it.",
                            keeper, did, other);
        } else if (clash.ancestor) {
            return; // One side only deleted it, to make room for a folder.
        }
        place(kept, detail, clash.ours ? "the job's branch" : "this task");
    }

    MergedTree finish() {
        move_files_off_folders();
        git::Index index(repository_);
        for (const auto& [path, entry] : files_) {
            if (!index.put(entry)) {
                throw Error("git refuses the path " + one_line(path));
            }
        }
        MergedTree merged{index.write_tree()};
        for (const auto& [path, details] : details_) {
            merged.conflicts.push_back({path, join(details, " ")});
        }
        return merged;
    }

private:
    void settle_both(const Clash& clash) {
        const Entry& ours = *clash.ours;
        const Entry& theirs = *clash.theirs;
        const bool are_regular = ours.is_regular() && theirs.is_regular();
        Entry result = ours;
        std::string what = "The job's branch and this task both added this file.";
        if (const auto& ancestor = clash.ancestor) {
            result.mode = ours.mode == ancestor->mode && are_regular ? theirs.mode : ours.mode;
            result.path = ours.path == ancestor->path ? theirs.path : ours.path;
            what = both_changed(ancestor->path, ours.path, theirs.path);
        }
        const auto text = [&](const std::optional<Entry>& side) {
            return side && side->is_regular() ? repository_.blob(side->id) : std::string();
        };
        const std::array texts{text(clash.ancestor), text(ours), text(theirs)};
        if (ours.id == theirs.id) {
            what += " The content is the same on both sides.";
        } else if (ours.mode == git::FileMode::gitlink && theirs.mode == git::FileMode::gitlink) {
            const auto later = later_commit(clash);
            result.id = later.value_or(ours.id);
            what = later ? ""
                         : fmt::format("The job's branch moved this submodule to {0}, which is checked out, "
                                       "and this task to {1}. Neither has the other in its history. Keep it, "
                                       "or choose a commit of its server with `git -C {2} checkout COMMIT`.",
                                       ours.id, theirs.id, shell_word(ours.path));
        } else if (!are_regular || std::ranges::any_of(texts, is_binary)) {
            what += fmt::format(" It is not text on both sides, so the workspace holds the job's version. "
                                "`git checkout {} -- {}` brings this task's.",
                                work_, shell_word(theirs.path));
        } else if (const auto joined = ours.path == theirs.path && is_changelog(ours.path)
                                           ? join_additions(texts[0], texts[1], texts[2])
                                           : std::nullopt) {
            result.id = repository_.write_blob(*joined);
            what.clear();
        } else {
            const git::TextMerge merged = git::merge_text(texts[0], texts[1], texts[2], marker_labels);
            result.id = repository_.write_blob(merged.text);
            what += merged.has_markers ? " The workspace holds both versions between conflict markers: join "
                                         "them, and remove the markers. The part from ||||||| to ======= is "
                                         "what both began from, and goes too."
                                       : " The workspace holds the changes of both: check the result.";
        }
        if (const std::string_view command = lockfile_command(result.path); !command.empty()) {
            what += fmt::format(" This is a lockfile, so generate it again and do not edit it. Settle its "
                                "manifest first. Then take "
                                "the job's version with `git checkout {} -- {}`, and run `{}` in its folder.",
                                tip_, shell_word(ours.path), command);
        }
        place(result, what, result.path == ours.path ? "the job's branch" : "this task");
    }

    /// Of two moves of a submodule, the one that goes on from the other. As in git, both must be forward.
    [[nodiscard]] std::optional<git::ObjectId> later_commit(const Clash& clash) const {
        const auto follows = [&](const Entry& later, const std::optional<Entry>& earlier) {
            return earlier && repository_.has_commit(CommitId(later.id)) &&
                   repository_.has_commit(CommitId(earlier->id)) &&
                   repository_.reaches(CommitId(later.id), CommitId(earlier->id));
        };
        if (!follows(*clash.ours, clash.ancestor) || !follows(*clash.theirs, clash.ancestor)) {
            return std::nullopt;
        }
        if (follows(*clash.ours, clash.theirs)) {
            return clash.ours->id;
        }
        return follows(*clash.theirs, clash.ours) ? std::optional(clash.theirs->id) : std::nullopt;
    }

    static std::string both_changed(const std::string& before, const std::string& ours,
                                    const std::string& theirs) {
        if (ours == theirs) {
            return ours == before ? "The job's branch and this task both changed this file."
                                  : "The job's branch and this task both renamed " + before + " to this.";
        }
        if (ours != before && theirs != before) {
            return "The job's branch renamed " + before + " to this, and this task renamed it to " + theirs +
                   ", which is not in the workspace.";
        }
        return ours == before ? "This task renamed " + before + " to this, and the job's branch changed it."
                              : "The job's branch renamed " + before + " to this, and this task changed it.";
    }

    void place(Entry entry, const std::string& detail, const std::string& side) {
        if (!detail.empty()) {
            details_[entry.path].push_back(detail);
        }
        if (files_.contains(entry.path)) {
            const std::string aside = put_aside(entry);
            details_[entry.path].push_back("Each side put a different file at this path. The one from " +
                                           side + " is at " + aside +
                                           ": join or rename it, so that this name is gone.");
        } else {
            files_.emplace(entry.path, std::move(entry));
        }
    }

    [[nodiscard]] bool is_folder(const std::string& path) const {
        const auto next = files_.lower_bound(path + '/');
        return next != files_.end() && next->first.starts_with(path + '/');
    }

    std::string put_aside(Entry entry) {
        while (files_.contains(entry.path) || is_folder(entry.path)) {
            entry.path += aside_suffix;
        }
        return files_.emplace(entry.path, std::move(entry)).first->first;
    }

    /// Looks at every file, because libgit2 misses this clash when a third name sorts between the two.
    void move_files_off_folders() {
        Strings blocked;
        for (const auto& [path, entry] : files_) {
            if (is_folder(path)) {
                blocked.push_back(path);
            }
        }
        for (const std::string& path : blocked) {
            const std::string aside = put_aside(std::move(files_.extract(path).mapped()));
            details_[path].push_back("One side has a file here, and the other a folder. The workspace holds "
                                     "the folder, and the file at " +
                                     aside + ": rename or delete that.");
        }
    }

    const git::Repository& repository_;
    std::string tip_;
    std::string work_;
    std::map<std::string, Entry> files_;
    std::map<std::string, Strings> details_;
};

} // namespace

MergedTree merge_work(const git::Repository& repository, const CommitId& tip, const CommitId& work) {
    if (git::Commit commit = repository.commit(work); has(commit.parents, tip)) {
        return {std::move(commit.tree)};
    }
    git::TreeMerge merge = git::merge_commits(repository, tip, work);
    Settlement settlement(repository, tip, work, std::move(merge.settled));
    // Of two files that want one path, the one that has landed keeps it.
    std::ranges::stable_partition(merge.clashes, [](const Clash& clash) {
        return clash.ours && (!clash.theirs || !clash.ancestor || clash.ours->path != clash.ancestor->path);
    });
    for (const Clash& clash : merge.clashes) {
        settlement.settle(clash);
    }
    return settlement.finish();
}

bool is_unresolved(const std::string& path, std::string_view content, std::string_view before,
                   bool conflicted) {
    const auto has_more = [&](bool any_label) {
        return count_markers(content, any_label) > count_markers(before, any_label);
    };
    return path.ends_with(aside_suffix) ||
           (!is_binary(content) && (has_more(false) || (conflicted && has_more(true))));
}

} // namespace loops::landing
