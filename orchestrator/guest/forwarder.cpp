#include "guest/forwarder.h"

#include "net/asio.h"

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

namespace loops::guest {
namespace {

namespace asio = net::asio;

/// Asio opens sockets without this flag, and the supervisor's children would inherit them.
void close_on_exec(auto& socket) { fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC); }

} // namespace

struct Forwarder::State {
    static constexpr long most_links = 400; // Each takes two descriptors. More wait in the backlog.
    static constexpr Duration retry_interval = 50ms;

    /// A link lasts for as long as an operation on it is pending.
    struct Link {
        Link(State& state, int fd)
            : ticket(state.tickets), timer(state.io), client(state.io, {AF_INET, IPPROTO_TCP}, fd),
              gateway(state.io) {}

        std::shared_ptr<int> ticket;
        asio::steady_timer timer;
        net::Socket client;
        net::Socket gateway;
        net::Flow up{client, gateway};
        net::Flow down{gateway, client};
    };

    /// Does nothing while an accept is pending, or while there are too many links.
    void accept() {
        if (is_accepting || tickets.use_count() > most_links) {
            return;
        }
        is_accepting = true;
        acceptor.async_wait(net::Socket::wait_read, [this](net::Code) {
            is_accepting = false;
            // With Asio's own accept, a child could start before the socket is marked close-on-exec.
            if (const int fd = accept4(acceptor.native_handle(), nullptr, nullptr, SOCK_CLOEXEC); fd >= 0) {
                const auto link = std::make_shared<Link>(*this, fd);
                dial(link);
                accept();
            }
        });
    }

    void dial(const std::shared_ptr<Link>& link) {
        link->gateway.async_connect(gateway, [this, link](net::Code error) {
            if (!error) {
                link->up.start([this, link] { is_alive = true; });
                link->down.start([this, link] { is_alive = true; });
                return;
            }
            is_alive = true;
            link->gateway.close();
            link->timer.expires_after(retry_interval);
            link->timer.async_wait([this, link](net::Code) {
                // A request whose sender gave up would be paid for and never read.
                if (!net::has_hung_up(link->client)) {
                    dial(link);
                }
            });
        });
        close_on_exec(link->gateway);
    }

    asio::local::stream_protocol::endpoint gateway;
    std::shared_ptr<int> tickets = std::make_shared<int>(); // Each link holds a copy, which counts them.
    asio::io_context io{1};
    asio::ip::tcp::acceptor acceptor{io, {asio::ip::address_v4::loopback(), 0}, false};
    bool is_accepting = false;
    bool is_alive = false;
};

Forwarder::Forwarder(const std::string& gateway) : state_(new State{gateway}) {
    close_on_exec(state_->acceptor);
    state_->acceptor.non_blocking(true);
    state_->acceptor.set_option(asio::ip::tcp::no_delay(true)); // Accepted sockets inherit it.
}

Forwarder::~Forwarder() = default;

int Forwarder::port() const { return state_->acceptor.local_endpoint().port(); }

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
    state_->accept();
    io.restart();
    io.run_for(longest);
    std::ranges::for_each(watched, &asio::posix::stream_descriptor::release);
    return std::exchange(state_->is_alive, false);
}

} // namespace loops::guest
