#include "sandbox/ownership.h"

#include "sandbox/tree.h"

#include <fmt/core.h>
#include <ranges>
#include <unistd.h>

namespace loops::sandbox {

Identity identity_for(UserMapping mapping, User daemon) {
    const User user = daemon.uid == 0 ? unprivileged_user : daemon;
    switch (mapping) {
    case UserMapping::remapped: return {user, "host"};
    case UserMapping::rootless_docker: return {User{0, 0}};
    case UserMapping::rootless_podman: return {user, "keep-id"};
    case UserMapping::none: break;
    }
    return {user};
}

User daemon_user() { return {geteuid(), getegid()}; }

std::optional<uid_t> other_owner(RuntimeKind runtime) {
    // A pod works on a copy, and `host` runs as the daemon.
    const bool mounts_folder = one_of(runtime, RuntimeKind::docker, RuntimeKind::local);
    return mounts_folder && geteuid() == 0 ? std::optional(unprivileged_user.uid) : std::nullopt;
}

void hand_over(const Folder& folder, RuntimeKind runtime) {
    const std::optional<uid_t> owner = other_owner(runtime);
    if (!owner) {
        return;
    }
    for (const fs::path& part :
         {folder.workspace(), folder.home(), folder.task(), folder.out(), folder.control(), folder.run(),
          folder.root / "scratch", folder.root / "etc"}) {
        // In these two, a folder is given away only with all that is in it. So a snapshot's copy need not be
        // walked.
        const bool goes_by_folders = part == folder.workspace() || part == folder.home();
        Strings paths;
        walk_part_of_tree(part, [&](const char* path, const struct stat& status) {
            if (status.st_uid != *owner) {
                paths.emplace_back(path);
            }
            return status.st_uid != *owner || !goes_by_folders;
        });
        for (const std::string& path : std::views::reverse(paths)) {
            if (lchown(path.c_str(), *owner, *owner) != 0 && errno != ENOENT) {
                throw system_failure(fmt::format("cannot give {} to the sandbox's user", path));
            }
        }
    }
}

void mend_modes(const Folder& folder) {
    if (geteuid() != 0 && !read_exit_record(folder)) {
        for (const fs::path& part : {folder.workspace(), folder.out(), folder.run()}) {
            open_up(part);
        }
    }
}

} // namespace loops::sandbox
