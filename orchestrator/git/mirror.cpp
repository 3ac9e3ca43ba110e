#include "git/mirror.h"

#include "base/clock.h"
#include "base/lock.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <vector>

namespace loops::git {
namespace {

constexpr std::size_t most_loose_objects = 1000;
constexpr std::size_t most_packs = 20;

// Workspaces borrow objects that no reference holds, so git must never clean up by itself.
constexpr std::string_view mirror_config = R"([core]
	repositoryformatversion = 0
	bare = true
	filemode = true
	logAllRefUpdates = false
	hooksPath = /dev/null
	fsync = all
[gc]
	auto = 0
[maintenance]
	auto = false
[fetch]
	writeCommitGraph = false
)";

void remove_leftovers(const fs::path& mirror) {
    std::vector<fs::path> stale{mirror / "packed-refs.lock", mirror / "packed-refs.new"};
    for (const auto& file : fs::recursive_directory_iterator(mirror / "refs/remotes")) {
        if (file.path().extension() == ".lock") {
            stale.push_back(file.path());
        }
    }
    for (const auto& file : fs::directory_iterator(mirror / "objects/pack")) {
        if (const std::string name = file.path().filename();
            name.starts_with("tmp_") || name.starts_with(".tmp-")) {
            stale.push_back(file.path());
        }
    }
    for (const fs::path& path : stale) {
        fs::remove(path);
    }
}

/// True if it is a folder.
bool open_one_to_all(const fs::path& path) {
    struct stat status{};
    // A temporary file of another thread may be gone by now.
    if (stat(path.c_str(), &status) != 0) {
        return false;
    }
    const mode_t wanted = S_ISDIR(status.st_mode) ? 0555 : 0444;
    if ((status.st_mode & wanted) != wanted) {
        chmod(path.c_str(), (status.st_mode & 07777) | wanted);
    }
    return S_ISDIR(status.st_mode);
}

void open_to_all(const fs::path& path) {
    if (open_one_to_all(path)) {
        for (const auto& child : fs::directory_iterator(path)) {
            open_to_all(child.path());
        }
    }
}

/// A line that differs once the folder has changed. Empty if a change could still get the same time.
std::string mark_of_folder(const fs::path& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
        return "";
    }
    const auto [seconds, nanoseconds] = status.st_ctim;
    const Duration grain = nanoseconds == 0 ? 2s : 20ms;
    return std::chrono::abs(wall_time() - Time(seconds * 1s + nanoseconds / 1'000'000 * 1ms)) <= grain
               ? ""
               : fmt::format("/{} {}.{}\n", path.filename().string(), seconds, nanoseconds);
}

bool needs_packing(const fs::path& mirror) {
    std::size_t loose = 0;
    std::size_t packs = 0;
    std::error_code missing;
    for (const fs::path& folder : fs::directory_iterator(mirror / "objects", missing)) {
        const bool holds_loose = folder.filename().string().size() == 2;
        for (const fs::path& file : fs::directory_iterator(folder, missing)) {
            loose += holds_loose ? 1 : 0;
            packs += file.extension() == ".pack" ? 1 : 0;
        }
    }
    return loose > most_loose_objects || packs > most_packs;
}

} // namespace

void make_mirror(const fs::path& mirror) {
    for (const char* folder : {"objects/info", "objects/pack", "refs/heads", "refs/remotes"}) {
        fs::create_directories(mirror / folder);
    }
    sync_folder(mirror / "objects");
    sync_folder(mirror / "refs");
    write_file(mirror / "HEAD", "ref: refs/heads/none\n", Durability::synced);
    sync_folder(mirror.parent_path());
    // The config is written last, because its presence says that the mirror is complete.
    write_file(mirror / "config", mirror_config, Durability::synced);
}

Finished run_in_mirror(const fs::path& mirror, const Strings& arguments, const std::stop_token& stop,
                       const std::string& input) {
    Strings argv{"git", "--git-dir=" + mirror.string()};
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return run_command({.argv = argv, .input = input, .timeout = 1h, .stop = stop}).value();
}

Fd lock_mirror(const fs::path& mirror, const std::stop_token& stop) {
    fs::create_directories(mirror);
    Fd lock = lock_folder(mirror, stop);
    if (!fs::exists(mirror / "config") || !fs::exists(mirror / "objects/pack")) {
        make_mirror(mirror);
    }
    fs::create_directories(mirror / "refs/remotes");
    remove_leftovers(mirror);
    return lock;
}

Fd pin_objects(const fs::path& mirror) { return lock_folder_shared(mirror / "objects"); }

void pack_mirror(const fs::path& mirror, const std::stop_token& stop) {
    if (!needs_packing(mirror)) {
        return;
    }
    const Fd no_fetch = lock_folder(mirror, stop);
    // git removes the folders that it empties, and libgit2 may be about to write into one.
    const Fd no_repository = lock_folder(mirror / "objects", stop);
    remove_leftovers(mirror);
    // A geometric repack takes objects without regard to references, and leaves the large packs alone.
    // The new pack is open to a running sandbox's user before the old copies go.
    const Finished repack =
        run_in_mirror(mirror,
                      {"-c", "core.sharedRepository=all", "repack", "--geometric=2", "-d", "-n", "-q",
                       "--no-write-bitmap-index", "--threads=1", "--window-memory=64m"},
                      stop);
    if (!repack.succeeded()) {
        remove_leftovers(mirror);
        throw Error("cannot pack " + mirror.string() + ": " +
                    (repack.timed_out ? "stopped" : one_line(repack.err)));
    }
    sync_folder(mirror / "objects/pack");
}

void share_objects(const fs::path& mirror) {
    // A folder that is as it was last time holds nothing new, so a checkout does not pay for every object.
    const fs::path record = mirror / "shared-folders";
    const std::string before = read_tail(record, 64 * kib);
    std::string shared;
    open_one_to_all(mirror / "objects");
    for (const fs::path& path : fs::directory_iterator(mirror / "objects")) {
        const std::string mark = mark_of_folder(path);
        if (mark.empty() || !contains(before, mark)) {
            open_to_all(path);
        }
        shared += mark;
    }
    if (shared != before) {
        (void)guarded([&] { write_file(record, shared); });
    }
}

} // namespace loops::git
