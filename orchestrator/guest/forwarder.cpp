#include "guest/forwarder.h"

#include "net/asio.h"

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <sys/stat.h>

namespace loops::guest {
namespace {

namespace asio = net::asio;

/// Asio opens sockets without this flag, and the supervisor's children would inherit them.
void close_on_exec(auto& socket) { fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC); }

using Protocol = asio::generic::stream_protocol;

Protocol::endpoint endpoint_of(const TcpAddress& address) {
    return asio::ip::tcp::endpoint(asio::ip::make_address(address.ip),
                                   static_cast<std::uint16_t>(address.port));
}

Protocol::endpoint endpoint_of(const fs::path& socket) {
    return asio::local::stream_protocol::endpoint(socket.string());
}

/// A unix socket refuses this, and has no need of it.
void send_at_once(auto& socket) {
    net::Code not_tcp;
    std::ignore = socket.set_option(asio::ip::tcp::no_delay(true), not_tcp);
}

} // namespace

struct Forwarder::State {
    static constexpr long most_links =
        400; // Of a route. Each takes two descriptors. More wait in the backlog.
    static constexpr Duration retry_interval = 50ms;

    struct Route {
        asio::basic_socket_acceptor<Protocol> acceptor;
        Protocol::endpoint to;
        bool is_gateway = false;
        bool is_accepting = false;
        std::shared_ptr<int> tickets = std::make_shared<int>(); // Each link holds a copy, which counts them.
    };

    /// A link lasts for as long as an operation on it is pending.
    struct Link {
        Link(State& state, const Route& route, int fd)
            : ticket(route.tickets), timer(state.io),
              client(state.io, route.acceptor.local_endpoint().protocol(), fd), server(state.io) {}

        std::shared_ptr<int> ticket;
        asio::steady_timer timer;
        net::Socket client;
        net::Socket server;
        net::Flow up{client, server};
        net::Flow down{server, client};
    };

    /// Throws if `from` is taken.
    Route& listen(const Protocol::endpoint& from, const Protocol::endpoint& to) {
        Route& route = routes.emplace_back(Route{{io, from, false}, to});
        close_on_exec(route.acceptor);
        route.acceptor.non_blocking(true);
        send_at_once(route.acceptor); // Accepted sockets inherit it.
        return route;
    }

    /// Does nothing while an accept is pending, or while there are too many links.
    void accept(Route& route) {
        if (route.is_accepting || route.tickets.use_count() > most_links) {
            return;
        }
        route.is_accepting = true;
        route.acceptor.async_wait(net::Socket::wait_read, [this, &route](net::Code) {
            route.is_accepting = false;
            // With Asio's own accept, a child could start before the socket is marked close-on-exec.
            if (const int fd = accept4(route.acceptor.native_handle(), nullptr, nullptr, SOCK_CLOEXEC);
                fd >= 0) {
                dial(route, std::make_shared<Link>(*this, route, fd));
                accept(route);
            }
        });
    }

    void dial(const Route& route, const std::shared_ptr<Link>& link) {
        link->server.async_connect(route.to, [this, &route, link](net::Code error) {
            // A pool of connections to a database may chatter beside an agent that hangs.
            const auto note_life = [this, &route, link] { is_alive = is_alive || route.is_gateway; };
            if (!error) {
                send_at_once(link->server);
                link->up.start(note_life);
                link->down.start(note_life);
                return;
            }
            if (!route.is_gateway) {
                return;
            }
            note_life();
            link->server.close();
            link->timer.expires_after(retry_interval);
            link->timer.async_wait([this, &route, link](net::Code) {
                // A request whose sender gave up would be paid for and never read.
                if (!net::has_hung_up(link->client)) {
                    dial(route, link);
                }
            });
        });
        close_on_exec(link->server);
    }

    asio::io_context io{1};
    std::list<Route> routes;
    bool is_alive = false;
};

Forwarder::Forwarder() : state_(new State) {}

Forwarder::Forwarder(const std::string& gateway) : Forwarder() {
    state_->listen(endpoint_of(TcpAddress{"127.0.0.1"}), endpoint_of(fs::path(gateway))).is_gateway = true;
}

Forwarder::~Forwarder() = default;

int Forwarder::port() const {
    asio::ip::tcp::endpoint own;
    auto size = static_cast<socklen_t>(own.capacity());
    getsockname(state_->routes.front().acceptor.native_handle(), own.data(), &size);
    return own.port();
}

void Forwarder::carry(const TcpAddress& from, const fs::path& to) {
    (void)guarded([&] { state_->listen(endpoint_of(from), endpoint_of(to)); });
}

void Forwarder::carry(const fs::path& from, const TcpAddress& to) {
    if (guarded([&] { state_->listen(endpoint_of(from), endpoint_of(to)); })) {
        chmod(from.c_str(), 0666); // Those who dial it are other users.
    }
}

bool Forwarder::run(const std::vector<int>& others, Duration longest) {
    asio::io_context& io = state_->io;
    std::vector<asio::posix::stream_descriptor> watched;
    for (const int fd : others) {
        watched.emplace_back(io, fd).async_wait(asio::posix::descriptor_base::wait_read,
                                                [&io](net::Code error) {
                                                    if (error != asio::error::operation_aborted) {
                                                        io.stop();
                                                    }
                                                });
    }
    for (State::Route& route : state_->routes) {
        state_->accept(route);
    }
    io.restart();
    io.run_for(longest);
    std::ranges::for_each(watched, &asio::posix::stream_descriptor::release);
    return std::exchange(state_->is_alive, false);
}

} // namespace loops::guest
