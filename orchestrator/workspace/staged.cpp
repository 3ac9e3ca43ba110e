#include "workspace/staged.h"

namespace loops::workspace {
namespace {

/// `git stash` resets too, but it leaves HEAD where it was, and the index whole.
bool has_moved_by_reset(const GitFolder& git) {
    const auto log = git.read("logs/HEAD", 4 * mib);
    if (!log) {
        return git.has("ORIG_HEAD");
    }
    return std::ranges::any_of(split(*log, '\n'), [](const std::string& line) {
        const Strings words = split(line, ' ');
        return contains(line, "\treset: ") && words.size() > 1 && words[0] != words[1];
    });
}

} // namespace

Staged::Staged(const GitFolder& git) : excludes_(git.read("info/exclude", 1 * mib).value_or("")) {
    // A repository that the agent made anew has an index that says nothing about the checked-out files.
    if (!git.has("objects/info/alternates") || !git.has("index")) {
        return;
    }
    const auto bytes = git.read("index", 64 * mib);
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
