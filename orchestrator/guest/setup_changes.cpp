#include "guest/setup_changes.h"

#include "sandbox/tree.h"

#include <thread>

namespace loops::guest {
namespace {

using Stamps = SetupChanges::Stamps;

/// Of all but the folders and the top .git.
Stamps stamps_of(const fs::path& workspace) {
    Stamps stamps;
    const std::size_t prefix = workspace.string().size() + 1;
    sandbox::walk_tree(workspace, [&](std::string_view path, const struct stat& status) {
        if (!S_ISDIR(status.st_mode) && path.size() > prefix && !path.substr(prefix).starts_with(".git/")) {
            stamps[std::string(path.substr(prefix))] = {static_cast<std::int64_t>(status.st_ino),
                                                        status.st_mode, status.st_size, status.st_mtim.tv_sec,
                                                        status.st_mtim.tv_nsec};
        }
    });
    return stamps;
}

/// Stamps that any later change will differ from.
Stamps settled_stamps_of(const fs::path& workspace) {
    Stamps stamps = stamps_of(workspace);
    // File times move with the kernel's tick, which is 10 ms at the most.
    std::this_thread::sleep_for(11ms);
    return stamps;
}

bool same_in(const Stamps& stamps, const std::string& path, const Stamps::mapped_type& stamp) {
    const auto found = stamps.find(path);
    return found != stamps.end() && found->second == stamp;
}

} // namespace

SetupChanges::SetupChanges(fs::path workspace)
    : workspace_(std::move(workspace)), before_(settled_stamps_of(workspace_)) {}

void SetupChanges::end_setup() { between_ = settled_stamps_of(workspace_); }

Strings SetupChanges::paths() const {
    const Stamps after = stamps_of(workspace_);
    const Stamps& between = between_ ? *between_ : after;
    Strings paths;
    for (const auto& [path, stamp] : between) {
        if (!same_in(before_, path, stamp) && same_in(after, path, stamp)) {
            paths.push_back(path);
        }
    }
    for (const auto& [path, stamp] : before_) {
        if (!between.contains(path) && !after.contains(path)) {
            paths.push_back(path);
        }
    }
    return paths;
}

} // namespace loops::guest
