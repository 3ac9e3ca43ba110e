#include "workspace/staged.h"

namespace loops::workspace {
namespace {

/// Follows no link on the way.
bool has_own_path(fs::path folder, const fs::path& path) {
    std::error_code unreadable;
    for (const fs::path& part : path) {
        if (!fs::is_directory(fs::symlink_status(folder, unreadable))) {
            return false;
        }
        folder /= part;
    }
    return fs::is_regular_file(fs::symlink_status(folder, unreadable));
}

/// `git stash` resets too, but it leaves HEAD where it was, and the index whole.
bool has_moved_by_reset(const fs::path& git) {
    const auto log =
        has_own_path(git, "logs/HEAD") ? read_file(git / "logs/HEAD", 4 * mib, Links::refuse) : Error("none");
    if (!log) {
        return has_own_path(git, "ORIG_HEAD");
    }
    return std::ranges::any_of(split(*log, '\n'), [](const std::string& line) {
        const Strings words = split(line, ' ');
        return contains(line, "\treset: ") && words.size() > 1 && words[0] != words[1];
    });
}

} // namespace

Staged::Staged(const fs::path& workspace) {
    const fs::path git = workspace / ".git";
    if (has_own_path(git, "info/exclude")) {
        excludes_ = read_file(git / "info/exclude", 1 * mib, Links::refuse).value_or("");
    }
    // A repository that the agent made anew has an index that says nothing about the checked-out files.
    if (!has_own_path(git, "objects/info/alternates") || !has_own_path(git, "index")) {
        return;
    }
    const auto bytes = read_file(git / "index", 64 * mib, Links::refuse);
    if (bytes && bytes->empty()) {
        return;
    }
    auto files = bytes ? git::parse_index(*bytes) : bytes.error();
    if (!files) {
        fault_ = files.error().message();
        return;
    }
    for (git::IndexedFile& file : *files) {
        const std::string path = file.entry.path;
        files_.emplace_hint(files_.end(), path, std::move(file));
    }
    was_reset_ = has_moved_by_reset(git);
}

const git::IndexedFile* Staged::at(const std::string& path) const {
    const auto found = files_.find(path);
    return found == files_.end() ? nullptr : &found->second;
}

bool Staged::has_inside(const std::string& folder) const {
    const auto next = files_.lower_bound(folder + '/');
    return next != files_.end() && next->first.starts_with(folder + '/');
}

} // namespace loops::workspace
