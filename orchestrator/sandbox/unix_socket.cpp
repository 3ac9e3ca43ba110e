#include "sandbox/unix_socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

namespace loops::sandbox {
namespace {

/// An address holds about a hundred bytes, so it names the folder by a descriptor.
Fd socket_for(const fs::path& path, int (*attach)(int, const sockaddr*, socklen_t)) {
    const Fd folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    sockaddr_un address{.sun_family = AF_UNIX};
    ("/proc/self/fd/" + std::to_string(folder.get()) + '/' + path.filename().string())
        .copy(address.sun_path, sizeof address.sun_path - 1);
    Fd made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    return attach(made.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0
               ? std::move(made)
               : Fd();
}

} // namespace

Fd listen_at(const fs::path& path) {
    unlink(path.c_str());
    Fd listener = socket_for(path, bind);
    if (!listener || chmod(path.c_str(), 0666) != 0 || listen(listener.get(), SOMAXCONN) != 0) {
        throw system_failure("cannot listen on " + path.string());
    }
    return listener;
}

Fd accept_from(const Fd& listener) {
    return Fd(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

Fd dial(const fs::path& path) { return socket_for(path, connect); }

} // namespace loops::sandbox
