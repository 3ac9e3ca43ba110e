#include "tui/watcher.h"

#include <cstring>
#include <sys/inotify.h>
#include <unistd.h>

namespace loops::tui {

Watcher::Watcher(const Home& home)
    : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), state_(watch(home.state())),
      root_(watch(home.root)) {
    for (const fs::path& folder : home.settings_folders()) {
        settings_.push_back(watch(folder));
    }
    if (state_ < 0) {
        throw Error("cannot watch " + home.state().string() + ": raise the fs.inotify limits with sysctl");
    }
}

int Watcher::watch(const fs::path& folder) const {
    return inotify_add_watch(fd(), folder.c_str(), IN_MODIFY | IN_CLOSE_WRITE | IN_MOVED_TO | IN_DELETE);
}

void Watcher::watch_logs(const fs::path& folder) {
    if (const int earlier = std::exchange(logs_, watch(folder)); earlier != logs_) {
        inotify_rm_watch(fd(), earlier);
    }
}

void Watcher::take(Changed& changed) const {
    std::array<char, 16 * kib> bytes{};
    const ssize_t size = read(fd(), bytes.data(), bytes.size());
    inotify_event event{};
    for (std::size_t at = 0; std::cmp_less(at, size); at += sizeof event + event.len) {
        std::memcpy(&event, &bytes.at(at), sizeof event);
        const std::string_view name = event.len == 0 ? "" : &bytes.at(at + sizeof event);
        const bool overflowed = (event.mask & IN_Q_OVERFLOW) != 0;
        // A daemon that ends closes its lock, and one that starts writes BOARD.md.
        changed.board = changed.board || overflowed || (event.wd == root_ && name == "BOARD.md") ||
                        (event.wd == state_ && one_of(name, "board.db-wal", "daemon.lock"));
        changed.settings = changed.settings || overflowed || has(settings_, event.wd);
        changed.log = changed.log || event.wd == logs_;
    }
}

} // namespace loops::tui
