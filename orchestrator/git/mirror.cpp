#include "git/mirror.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>
#include <vector>

namespace loops::git {
namespace {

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

void make_mirror(const fs::path& mirror) {
    for (const char* folder : {"objects/info", "objects/pack", "refs/heads", "refs/remotes"}) {
        fs::create_directories(mirror / folder);
    }
    sync_folder(mirror / "objects");
    sync_folder(mirror / "refs");
    write_file(mirror / "HEAD", "ref: refs/heads/none\n", Durability::synced);
    sync_folder(mirror.parent_path());
    // Last, since it stands for the whole.
    write_file(mirror / "config", mirror_config, Durability::synced);
}

void remove_leftovers(const fs::path& mirror) {
    std::vector<fs::path> stale{mirror / "packed-refs.lock", mirror / "packed-refs.new"};
    for (const auto& file : fs::recursive_directory_iterator(mirror / "refs/remotes")) {
        if (file.path().extension() == ".lock") {
            stale.push_back(file.path());
        }
    }
    for (const auto& file : fs::directory_iterator(mirror / "objects/pack")) {
        if (file.path().filename().string().starts_with("tmp_")) {
            stale.push_back(file.path());
        }
    }
    for (const fs::path& path : stale) {
        fs::remove(path);
    }
}

void open_to_all(const fs::path& path) {
    struct stat status{};
    // A temporary file of another thread may be gone by now.
    if (stat(path.c_str(), &status) != 0) {
        return;
    }
    const mode_t wanted = S_ISDIR(status.st_mode) ? 0555 : 0444;
    if ((status.st_mode & wanted) != wanted) {
        chmod(path.c_str(), (status.st_mode & 07777) | wanted);
    }
    if (S_ISDIR(status.st_mode)) {
        for (const auto& child : fs::directory_iterator(path)) {
            open_to_all(child.path());
        }
    }
}

} // namespace

Fd lock_folder(const fs::path& folder, const std::stop_token& stop) {
    Fd lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    while (!lock || flock(lock.get(), LOCK_EX | (stop.stop_possible() ? LOCK_NB : 0)) != 0) {
        if (!lock || (errno != EWOULDBLOCK && errno != EINTR)) {
            throw system_failure("cannot lock " + folder.string());
        }
        if (stop.stop_requested()) {
            throw Error("stopped while waiting for another fetch", ErrorKind::unavailable);
        }
        std::this_thread::sleep_for(10ms);
    }
    return lock;
}

Fd claim_mirror(const fs::path& mirror, const std::stop_token& stop) {
    fs::create_directories(mirror);
    Fd lock = lock_folder(mirror, stop);
    if (!fs::exists(mirror / "config")) {
        make_mirror(mirror);
    }
    fs::create_directories(mirror / "refs/remotes");
    remove_leftovers(mirror);
    return lock;
}

void share_objects(const fs::path& mirror) { open_to_all(mirror / "objects"); }

} // namespace loops::git
