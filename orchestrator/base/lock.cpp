#include "base/lock.h"

#include "base/clock.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <thread>

namespace loops::inline base {
namespace {

Fd take_lock(const fs::path& path, int open_flags, int kind, const std::stop_token& stop) {
    Fd lock(open(path.c_str(), O_RDONLY | O_CLOEXEC | open_flags, 0664));
    while (!lock || flock(lock.get(), kind | (stop.stop_possible() ? LOCK_NB : 0)) != 0) {
        if (!lock || (errno != EWOULDBLOCK && errno != EINTR)) {
            throw system_failure("cannot lock " + path.string());
        }
        if (stop.stop_requested()) {
            throw Error("stopped while waiting for " + path.string(), ErrorKind::unavailable);
        }
        std::this_thread::sleep_for(10ms);
    }
    return lock;
}

} // namespace

Fd lock_folder(const fs::path& folder, const std::stop_token& stop) {
    return take_lock(folder, O_DIRECTORY, LOCK_EX, stop);
}

Fd lock_folder_shared(const fs::path& folder) { return take_lock(folder, O_DIRECTORY, LOCK_SH, {}); }

Fd lock_file(const fs::path& file, const std::stop_token& stop) {
    return take_lock(file, O_CREAT, LOCK_EX, stop);
}

} // namespace loops::inline base
