#include "guest/pod/verbs.h"

#include "guest/pod/pod_files.h"
#include "sandbox/transfer/mux.h"
#include "sandbox/tree.h"
#include "sandbox/unix_socket.h"
#include "sandbox/visits.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

namespace loops::guest {
namespace {

fs::path holder_socket() { return fs::path(sandbox::pod_root) / "holder.sock"; }

class SocketWire final : public sandbox::Wire {
public:
    explicit SocketWire(Fd socket) : socket_(std::move(socket)) {}

    [[nodiscard]] int fd() const override { return socket_.get(); }

    std::string receive() override {
        std::string bytes(64 * kib, '\0');
        const ssize_t count = read(fd(), bytes.data(), bytes.size());
        if (count == 0) {
            throw Error("the daemon has gone", ErrorKind::unavailable);
        }
        bytes.resize(moved(count));
        return bytes;
    }

    bool send(std::string& bytes) override {
        bytes.erase(0, bytes.empty() ? 0 : moved(write(fd(), bytes.data(), bytes.size())));
        return !bytes.empty();
    }

private:
    static std::size_t moved(ssize_t count) {
        if (count < 0 && errno != EAGAIN) {
            throw Error("the daemon has gone", ErrorKind::unavailable);
        }
        return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }

    Fd socket_;
};

class Holder {
public:
    [[noreturn]] void run() {
        while (true) {
            pollfd wait{door_.get(), POLLIN, 0};
            poll(&wait, 1, -1);
            if (Fd caller = sandbox::accept_from(door_)) {
                (void)guarded([&] { attend(std::move(caller)); });
            }
        }
    }

private:
    /// Lasts until the stream ends, or until another comes: the daemon may know of a cut before this side
    /// does.
    void attend(Fd caller) {
        SocketWire wire(std::move(caller));
        auto [near, far] = sandbox::socket_pair();
        sandbox::Mux mux(wire, std::move(near));
        const auto wants_gateway = std::make_shared<std::atomic<bool>>();
        // It may be in the middle of a large parcel when the stream ends, and the next is not to wait for
        // that.
        std::thread([this, wants_gateway, line = sandbox::Line(std::move(far))]() mutable {
            const Error failure = guarded([&] { files_.serve(line, *wants_gateway); }).error();
            if (!failure.can_pass()) {
                (void)guarded([&] { line.send_failure(failure); });
            }
        }).detach();
        // With no daemon there is no listener, and so the sandbox's connections wait.
        Fd gateway;
        for (pollfd next{door_.get(), POLLIN, 0}; poll(&next, 1, 0) == 0;) {
            mux.turn({door_.get(), gateway.get()}, 100ms);
            if (*wants_gateway && !gateway) {
                gateway = sandbox::listen_at(files_.folder.gateway_socket());
            }
            while (Fd connection = sandbox::accept_from(gateway)) {
                mux.open(files_.folder.gateway_socket().filename(), std::move(connection));
            }
            if (gateway && steady_time() >= next_search_) {
                join_pipes(mux);
            }
        }
    }

    /// A shell's input can be opened only once the shell reads it.
    void join_pipes(sandbox::Mux& mux) {
        next_search_ = steady_time() + 100ms;
        const fs::path control = files_.folder.control();
        sandbox::walk_tree(control, [&](const char* path, const struct stat& status) {
            if (!S_ISFIFO(status.st_mode) || joined_.contains(path)) {
                return;
            }
            const int access = fs::path(path).filename() == sandbox::shell_input ? O_WRONLY : O_RDONLY;
            if (Fd pipe(open(path, access | O_NONBLOCK | O_CLOEXEC)); pipe) {
                joined_.insert(path);
                mux.open(fs::path(path).lexically_relative(control), std::move(pipe));
            }
        });
    }

    PodFiles files_;
    Fd door_ = sandbox::listen_at(holder_socket());
    std::set<std::string> joined_;
    SteadyTime next_search_;
};

/// Returns at the end of either.
void copy_stream(int from, int to) {
    std::string bytes(64 * kib, '\0');
    for (ssize_t count = 0; (count = read(from, bytes.data(), bytes.size())) > 0 &&
                            write_all(to, {bytes.data(), static_cast<std::size_t>(count)});) {
    }
}

} // namespace

void hold_pod() {
    umask(022);
    // When the pod is evicted, its grace period is the daemon's time to fetch the work.
    (void)std::signal(SIGTERM, SIG_IGN);
    (void)std::signal(SIGPIPE, SIG_IGN);
    Holder().run();
}

void relay_to_holder() {
    const Fd holder = sandbox::dial(holder_socket());
    if (!holder || fcntl(holder.get(), F_SETFL, 0) != 0) {
        throw system_failure("cannot reach the pod's holder");
    }
    std::thread([fd = holder.get()] {
        copy_stream(STDIN_FILENO, fd);
        shutdown(fd, SHUT_RDWR);
    }).detach();
    copy_stream(holder.get(), STDOUT_FILENO);
    _exit(0);
}

} // namespace loops::guest
