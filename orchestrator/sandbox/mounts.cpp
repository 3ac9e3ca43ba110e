#include "sandbox/mounts.h"

#include "sandbox/guest_side.h"
#include "sandbox/service_plan.h"
#include "sandbox/tree.h"

#include <fmt/core.h>
#include <ranges>
#include <unistd.h>

namespace loops::sandbox {
namespace {

constexpr uid_t stand_in_for_root = 65532;

Mount etc_file(const Folder& folder, const char* name, const std::string& content) {
    const fs::path path = folder.root / "etc" / name;
    if (!fs::exists(path)) {
        write_file(path, content);
    }
    return {path, fs::path("/etc") / name};
}

Mount scratch_space(const Folder& folder, const std::string& name, const fs::path& target) {
    const fs::path path = folder.root / "scratch" / name;
    fs::create_directories(path);
    return {path, target, true};
}

bool overlaps(const fs::path& one, const fs::path& other) {
    const auto [here, there] = std::mismatch(one.begin(), one.end(), other.begin(), other.end());
    return here == one.end() || there == other.end();
}

} // namespace

fs::path guest_program() {
    const fs::path folder = program_folder();
    for (const fs::path& place : {folder, folder.parent_path() / "libexec/agent-loops"}) {
        if (fs::exists(place / "loops-guest")) {
            return fs::canonical(place / "loops-guest");
        }
    }
    throw Error(fmt::format("loops-guest is neither in {} nor in ../libexec/agent-loops; build or install it "
                            "together with loops",
                            folder.string()));
}

User sandbox_user() {
    return geteuid() == 0 ? User{stand_in_for_root, stand_in_for_root} : User{geteuid(), getegid()};
}

std::optional<uid_t> other_owner(RuntimeKind runtime) {
    return geteuid() == 0 && runtime != RuntimeKind::host ? std::optional(stand_in_for_root) : std::nullopt;
}

Mount hosts_file(const Sandbox& sandbox) {
    std::string text = fmt::format("127.0.0.1 localhost {}\n::1 ip6-localhost\n", sandbox_host_name);
    for (std::size_t index = 0; const Service& service : sandbox.services) {
        text += fmt::format("{} {} {}\n", service_address(index++), service.name, join(service.aliases, " "));
    }
    Mount mount = etc_file(sandbox.folder, "hosts", text);
    // A service runs as a user of its own.
    fs::permissions(mount.source, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
    return mount;
}

std::vector<Mount> lay_out(const Sandbox& sandbox, const Strings& volumes) {
    const Folder& folder = sandbox.folder;
    const Places places;
    const auto [uid, gid] = sandbox_user();
    std::vector<Mount> mounts{
        {folder.workspace(), places.workspace, true},
        {folder.home(), places.home, true},
        {folder.task(), places.task},
        {folder.out(), places.out, true},
        {folder.control(), places.control},
        {folder.run(), places.run, true},
        {guest_program(), places.guest},
        scratch_space(folder, "tmp", "/tmp"),
        hosts_file(sandbox),
        etc_file(folder, "passwd",
                 fmt::format("root:x:0:0:root:/root:/bin/sh\nagent:x:{}:{}:agent:{}:/bin/sh\n"
                             "nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n",
                             uid, gid, places.home.string())),
        etc_file(folder, "group", fmt::format("root:x:0:\nagent:x:{}:\nnogroup:x:65534:\n", gid)),
    };
    if (!sandbox.objects.empty()) {
        mounts.push_back({sandbox.objects, places.objects});
    }
    if (!sandbox.agent_dir.empty()) {
        mounts.push_back({sandbox.agent_dir, places.agent});
    }
    for (const std::string& volume : volumes) {
        const fs::path target = (fs::path("/") / volume / "").lexically_normal().parent_path();
        if (std::ranges::none_of(mounts,
                                 [&](const Mount& mount) { return overlaps(mount.target, target); })) {
            mounts.push_back(scratch_space(folder, std::to_string(mounts.size()), target));
        }
    }
    return mounts;
}

void hand_over(const Folder& folder) {
    if (geteuid() != 0) {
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
            if (status.st_uid != stand_in_for_root) {
                paths.emplace_back(path);
            }
            return status.st_uid != stand_in_for_root || !goes_by_folders;
        });
        for (const std::string& path : std::views::reverse(paths)) {
            if (lchown(path.c_str(), stand_in_for_root, stand_in_for_root) != 0 && errno != ENOENT) {
                throw system_failure(fmt::format("cannot give {} to the sandbox's user", path));
            }
        }
    }
}

bool has_started(const Folder& folder) {
    std::error_code unreadable;
    return fs::exists(fs::symlink_status(folder.run() / started_file, unreadable));
}

void mend_modes(const Folder& folder) {
    if (geteuid() != 0 && !read_exit_record(folder)) {
        for (const fs::path& part : {folder.workspace(), folder.out(), folder.run()}) {
            open_up(part);
        }
    }
}

} // namespace loops::sandbox
