#include "gateway/socket.h"

#include "base/enums.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <vector>

namespace loops::gateway {
namespace {

constexpr Duration longest_tunnel_silence = 10min;

bool is_transient_errno() { return one_of(errno, EAGAIN, EINTR); }

/// Reads once. False at the end of the stream.
bool read_available(int fd, std::string& bytes) {
    std::array<char, 64 * kib> block;
    const ssize_t count = recv(fd, block.data(), block.size(), MSG_DONTWAIT);
    if (count > 0) {
        bytes.append(block.data(), static_cast<std::size_t>(count));
    }
    return count > 0 || (count < 0 && is_transient_errno());
}

/// One direction of a tunnel. It reads only when all that it holds is written.
struct Flow {
    int from;
    int to;
    std::string pending;
    bool open = true;

    [[nodiscard]] pollfd next_event() const {
        if (!open) {
            return {.fd = -1};
        }
        return pending.empty() ? pollfd{from, POLLIN} : pollfd{to, POLLOUT};
    }

    void advance() {
        if (pending.empty() && !read_available(from, pending)) {
            shutdown(to, SHUT_WR);
            open = false;
        } else if (const ssize_t count = send(to, pending.data(), pending.size(), MSG_NOSIGNAL); count >= 0) {
            pending.erase(0, static_cast<std::size_t>(count));
        } else {
            open = is_transient_errno();
        }
    }
};

} // namespace

Halt::Halt() : event_(eventfd(0, EFD_CLOEXEC)) {
    if (!event_) {
        throw system_failure("cannot make an event descriptor");
    }
}

void Halt::signal() {
    source_.request_stop();
    eventfd_write(event_.get(), 1);
}

bool Halt::wait(std::span<pollfd> watched, Duration timeout) const {
    std::vector<pollfd> all(watched.begin(), watched.end());
    all.push_back({event_.get(), POLLIN});
    const int ready = TEMP_FAILURE_RETRY(poll(all.data(), all.size(), static_cast<int>(timeout.count())));
    std::copy_n(all.begin(), watched.size(), watched.begin());
    return ready > 0 && all.back().revents == 0;
}

bool Halt::wait(int fd, short events, Duration timeout) const {
    pollfd watched{fd, events};
    return timeout > 0s && wait({&watched, 1}, timeout);
}

bool Socket::receive(std::string& bytes, Duration timeout) const {
    return halt_->wait(fd(), POLLIN, timeout) && read_available(fd(), bytes);
}

bool Socket::send(std::string_view bytes, Duration longest_stall) const {
    while (!bytes.empty()) {
        const ssize_t count = ::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
        if (count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else if (!is_transient_errno() || !halt_->wait(fd(), POLLOUT, longest_stall)) {
            return false;
        }
    }
    return true;
}

bool Socket::has_hung_up() const {
    pollfd watched{fd(), POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
}

Fd listen_at(const fs::path& path) {
    fs::create_directories(path.parent_path());
    const Fd folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    Fd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    // Going by the folder's descriptor keeps the address short.
    const std::string short_path = fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string());
    sockaddr_un address{.sun_family = AF_UNIX};
    short_path.copy(address.sun_path, sizeof address.sun_path - 1);
    fs::remove(path);
    if (!folder || !listener ||
        bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        fchmodat(folder.get(), path.filename().c_str(), 0666, AT_SYMLINK_NOFOLLOW) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        throw system_failure("cannot listen on " + path.string());
    }
    return listener;
}

void relay(const Socket& client, const Socket& server, std::string first) {
    Flow up{client.fd(), server.fd(), std::move(first)};
    Flow down{server.fd(), client.fd()};
    while (down.open) {
        std::array watched{up.next_event(), down.next_event()};
        if (!client.halt().wait(watched, longest_tunnel_silence)) {
            return;
        }
        if (watched[0].revents != 0) {
            up.advance();
        }
        if (watched[1].revents != 0) {
            down.advance();
        }
    }
}

} // namespace loops::gateway
