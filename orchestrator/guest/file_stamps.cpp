#include "guest/file_stamps.h"

#include "sandbox/tree.h"

#include <thread>

namespace loops::guest {
namespace {

std::chrono::nanoseconds since_epoch(const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

bool same_in(const FileStamps& one, const FileStamps& other, const std::string& path) {
    const auto here = one.find(path);
    const auto there = other.find(path);
    return here == one.end() ? there == other.end() : there != other.end() && here->second == there->second;
}

} // namespace

FileStamps stamp_files(const fs::path& workspace) {
    FileStamps stamps;
    const std::size_t prefix = workspace.string().size() + 1;
    sandbox::walk_tree(workspace, [&](std::string_view path, const struct stat& status) {
        if (!S_ISDIR(status.st_mode) && path.size() > prefix && !path.substr(prefix).starts_with(".git/")) {
            stamps[std::string(path.substr(prefix))] = {
                static_cast<std::int64_t>(status.st_ino), status.st_mode, status.st_size,
                static_cast<std::int64_t>(static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000U +
                                          static_cast<std::uint64_t>(status.st_mtim.tv_nsec))};
        }
    });
    // File times move with the kernel's tick, which is 10 ms at the most.
    std::this_thread::sleep_for(11ms);
    return stamps;
}

Strings changed_only_at_first(const FileStamps& before, const FileStamps& between, const FileStamps& after) {
    Strings paths;
    for (const auto& [path, stamp] : between) {
        if (!same_in(before, between, path) && same_in(between, after, path)) {
            paths.push_back(path);
        }
    }
    for (const auto& [path, stamp] : before) {
        if (!between.contains(path) && !after.contains(path)) {
            paths.push_back(path);
        }
    }
    return paths;
}

Time last_change(const fs::path& tree) {
    std::chrono::nanoseconds latest{};
    sandbox::walk_tree(tree, [&](const char* /*path*/, const struct stat& status) {
        latest = std::max(latest, since_epoch(status.st_ctim));
    });
    return Time(std::chrono::duration_cast<Duration>(latest));
}

} // namespace loops::guest
