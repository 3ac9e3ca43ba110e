#include "sandbox/mounts.h"

#include "base/ids.h"
#include "sandbox/guest_side.h"
#include "sandbox/service_plan.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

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

fs::path guest_in(const Home& home) {
    const fs::path original = guest_program();
    fs::path copy = home.state() / original.filename();
    const auto stamp = fs::last_write_time(original);
    if (std::error_code missing; fs::last_write_time(copy, missing) != stamp) {
        // A sandbox that has the old copy mounted keeps it.
        const fs::path draft = copy.string() + '.' + random_id();
        fs::copy_file(original, draft);
        // A copy that a power cut had emptied would still have the right time, and so stay for good.
        if (fsync(open_regular(draft).value().get()) != 0) {
            throw system_failure("cannot sync " + draft.string());
        }
        fs::last_write_time(draft, stamp);
        fs::rename(draft, copy);
    }
    return copy;
}

bool lies_in(const fs::path& path, const fs::path& folder) {
    return std::mismatch(path.begin(), path.end(), folder.begin(), folder.end()).second == folder.end();
}

std::string hosts_text(const Sandbox& sandbox) {
    std::string text = fmt::format("127.0.0.1 localhost {}\n::1 ip6-localhost\n", sandbox_host_name);
    for (std::size_t index = 0; const Service& service : sandbox.services) {
        text += fmt::format("{} {} {}\n", service_address(index++), service.name, join(service.aliases, " "));
    }
    return text;
}

std::string passwd_text(User user) {
    return fmt::format("root:x:0:0:root:/root:/bin/sh\nagent:x:{}:{}:agent:{}:/bin/sh\n"
                       "nobody:x:65534:65534:nobody:/nonexistent:/bin/false\n",
                       user.uid, user.gid, Places().home.string());
}

std::string group_text(User user) {
    return fmt::format("root:x:0:\nagent:x:{}:\nnogroup:x:65534:\n", user.gid);
}

Mount hosts_file(const Sandbox& sandbox) {
    Mount mount = etc_file(sandbox.folder, "hosts", hosts_text(sandbox));
    // A service runs as a user of its own.
    fs::permissions(mount.source, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
    return mount;
}

std::vector<Mount> lay_out(const Sandbox& sandbox, User user, const fs::path& guest, const Strings& volumes) {
    const Folder& folder = sandbox.folder;
    const Places places;
    std::vector<Mount> mounts{
        {folder.workspace(), places.workspace, true},
        {folder.home(), places.home, true},
        {folder.task(), places.task},
        {folder.out(), places.out, true},
        {folder.control(), places.control},
        {folder.run(), places.run, true},
        {guest, places.guest},
        scratch_space(folder, "tmp", "/tmp"),
        hosts_file(sandbox),
        etc_file(folder, "passwd", passwd_text(user)),
        etc_file(folder, "group", group_text(user)),
    };
    if (!sandbox.objects.empty()) {
        mounts.push_back({sandbox.objects, places.objects});
    }
    if (!sandbox.agent_dir.empty()) {
        mounts.push_back({sandbox.agent_dir, places.agent});
    }
    for (const std::string& volume : volumes) {
        const fs::path target = (fs::path("/") / volume / "").lexically_normal().parent_path();
        if (std::ranges::none_of(mounts, [&](const Mount& mount) {
                return lies_in(mount.target, target) || lies_in(target, mount.target);
            })) {
            mounts.push_back(scratch_space(folder, std::to_string(mounts.size()), target));
        }
    }
    return mounts;
}

bool has_started(const Folder& folder) {
    std::error_code unreadable;
    return fs::exists(fs::symlink_status(folder.run() / started_file, unreadable));
}

} // namespace loops::sandbox
