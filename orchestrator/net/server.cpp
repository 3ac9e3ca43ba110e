#include "net/server.h"

#include "base/log.h"
#include "net/asio.h"
#include "net/quota.h"

#include <boost/asio/ip/v6_only.hpp>
#include <fmt/core.h>
#include <future>

namespace loops::net {

struct Server::State {
    void listen_at(const Socket::endpoint_type& endpoint) {
        acceptor.close();
        acceptor.open(endpoint.protocol());
        if (endpoint.protocol().family() != AF_UNIX) {
            acceptor.set_option(Socket::reuse_address(true));
            acceptor.set_option(asio::ip::tcp::no_delay(true)); // Accepted sockets inherit it.
        }
        if (endpoint.protocol().family() == AF_INET6) {
            acceptor.set_option(asio::ip::v6_only(false));
        }
        acceptor.bind(endpoint);
        acceptor.listen();
    }

    Service service;
    Quota slots{service.limits.connections};
    std::stop_source stopping;
    Waiter waiter{stopping.get_token()};
    asio::basic_socket_acceptor<Socket::protocol_type> acceptor{waiter.io};
    std::once_flag stopped;
    std::thread thread;
};

Server::Server(const fs::path& path, Service service) : state_(new State{std::move(service)}) {
    fs::create_directories(path.parent_path());
    fs::remove(path);
    // Going by the folder's descriptor keeps the address short.
    const Fd folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    try {
        state_->listen_at(asio::local::stream_protocol::endpoint(
            fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string())));
    } catch (const boost::system::system_error& failure) {
        throw Error(fmt::format("cannot listen on {}: {}", path.string(), failure.code().message()));
    }
    if (fchmodat(folder.get(), path.filename().c_str(), 0666, AT_SYMLINK_NOFOLLOW) != 0) {
        throw system_failure("cannot listen on " + path.string());
    }
    state_->thread = std::thread(&Server::accept_connections, this);
}

Server::Server(const std::string& host, int port, Service service) : state_(new State{std::move(service)}) {
    asio::ip::tcp::resolver resolver(state_->waiter.io);
    Code error;
    for (const auto& found :
         resolver.resolve(host, std::to_string(port), asio::ip::tcp::resolver::numeric_service, error)) {
        try {
            state_->listen_at(found.endpoint());
        } catch (const boost::system::system_error& failure) {
            error = failure.code();
            continue;
        }
        // The port is at the same place in the addresses of both IP families.
        port_ =
            ntohs(reinterpret_cast<const sockaddr_in*>(state_->acceptor.local_endpoint().data())->sin_port);
        state_->thread = std::thread(&Server::accept_connections, this);
        return;
    }
    throw Error(fmt::format("cannot listen on {}:{}: {}", host, port, error.message()));
}

Server::~Server() { stop(); }

void Server::stop() {
    std::call_once(state_->stopped, [this] {
        state_->stopping.request_stop();
        state_->thread.join();
        state_->acceptor.close();
    });
}

void Server::accept_connections() {
    State& state = *state_;
    const auto serve = [&](std::unique_ptr<Connection> client, Quota::Share /*slot*/) {
        if (const auto served = guarded([&] { client->serve(state.service.handler); }); !served) {
            log_warning(state.service.name + ": " + served.error().message());
        }
    };
    std::vector<std::future<void>> threads;
    while (auto slot = state.slots.take(1, state.waiter.stop)) {
        const auto outcome = guarded([&] {
            auto client = std::make_unique<Connection>(state.service.limits, state.waiter.stop);
            const Code error = state.waiter.await(state.acceptor, 1min, [&](auto done) {
                state.acceptor.async_accept(client->client().socket, done);
            });
            if (!error) {
                threads.push_back(std::async(std::launch::async, serve, std::move(client), std::move(slot)));
            }
            return error;
        });
        std::erase_if(threads, [](const auto& one) { return one.wait_for(0s) == std::future_status::ready; });
        if (!outcome || (*outcome && *outcome != asio::error::timed_out)) {
            std::this_thread::sleep_for(50ms); // Descriptors or threads have run out, so let some end.
        }
    }
}

} // namespace loops::net
