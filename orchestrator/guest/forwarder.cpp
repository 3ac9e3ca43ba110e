#include "guest/forwarder.h"

#include <array>
#include <cerrno>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace loops::guest {
namespace {

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;
constexpr std::size_t most_links = 400; // Two descriptors each. More wait in the backlog.

Fd dial(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    Fd line(socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
    if (connect(line.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        return {};
    }
    return line;
}

bool has_hung_up(int client) {
    pollfd wait{client, POLLRDHUP, 0};
    return poll(&wait, 1, 0) > 0;
}

} // namespace

Forwarder::Forwarder(std::string gateway)
    : gateway_(std::move(gateway)), listener_(socket(AF_INET, SOCK_STREAM | socket_flags, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    const int on = 1; // Accepted sockets inherit it.
    if (setsockopt(listener_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        bind(listener_.get(), generic, size) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
        getsockname(listener_.get(), generic, &size) != 0) {
        throw system_failure("cannot listen on loopback");
    }
    port_ = ntohs(address.sin_port);
}

void Forwarder::wants(std::vector<pollfd>& waits) const {
    const auto want = [&](const Flow& flow, const Fd& from, const Fd& to) {
        if (!flow.closed) {
            waits.push_back(flow.pending.empty() ? pollfd{from.get(), POLLIN, 0}
                                                 : pollfd{to.get(), POLLOUT, 0});
        }
    };
    if (links_.size() < most_links) {
        waits.push_back({listener_.get(), POLLIN, 0});
    }
    for (const Link& link : links_) {
        if (link.gateway) {
            want(link.up, link.client, link.gateway);
            want(link.down, link.gateway, link.client);
        }
    }
}

bool Forwarder::move(int from, int to, Flow& flow) {
    if (flow.closed) {
        return false;
    }
    if (flow.pending.empty()) {
        std::array<char, 64 * kib> buffer;
        const ssize_t count = recv(from, buffer.data(), buffer.size(), 0);
        if (count <= 0) {
            flow.closed = count == 0 || errno != EAGAIN;
            if (flow.closed) {
                shutdown(to, SHUT_WR);
            }
            return false;
        }
        flow.pending.assign(buffer.data(), static_cast<std::size_t>(count));
    }
    const ssize_t count = send(to, flow.pending.data(), flow.pending.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN) {
        flow.closed = true;
    }
    flow.pending.erase(0, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return count > 0;
}

bool Forwarder::pump(Link& link) const {
    if (!link.gateway) {
        // A request whose sender gave up would be paid for and never read.
        if (link.held && has_hung_up(link.client.get())) {
            link.up.closed = link.down.closed = true;
            return false;
        }
        link.gateway = dial(gateway_);
        link.held = !link.gateway;
    }
    if (link.held) {
        return true;
    }
    const bool sent = move(link.client.get(), link.gateway.get(), link.up);
    return move(link.gateway.get(), link.client.get(), link.down) || sent;
}

bool Forwarder::pump() {
    while (links_.size() < most_links) {
        Fd client(accept4(listener_.get(), nullptr, nullptr, socket_flags));
        if (!client) {
            break;
        }
        links_.push_back({.client = std::move(client)});
    }
    bool alive = false;
    for (Link& link : links_) {
        alive = pump(link) || alive;
    }
    links_.remove_if([](const Link& link) { return link.up.closed && link.down.closed; });
    return alive;
}

} // namespace loops::guest
