#pragma once

#include "net/connection.h"

namespace loops::net {

/// An HTTP server with a thread for each connection. It serves from its construction until `stop`.
class Server {
public:
    struct Service {
        std::string name; // Heads the warning that is logged when `handler` throws.
        Limits limits;
        Connection::Handler handler;
    };

    /// Replaces whatever is at `path`, which may be of any length. Any user who can reach it may connect.
    /// Both constructors throw if they cannot listen.
    Server(const fs::path& path, Service service);
    /// Port 0 takes a free one.
    Server(const std::string& host, int port, Service service);
    ~Server();

    [[nodiscard]] int port() const { return port_; }

    /// Cuts every connection, and returns once the handlers have. Thread-safe.
    void stop();

private:
    struct State;

    void accept_connections();

    std::unique_ptr<State> state_;
    int port_ = 0;
};

} // namespace loops::net
