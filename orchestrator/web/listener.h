#pragma once

#include "web/exchange.h"

#include <memory>

namespace loops::web {

/// An HTTP server on threads of its own, from its making to its end.
class Listener {
public:
    /// Called from any of the threads. It must not throw.
    struct Handler {
        /// Sees only the head. A request that it turns down is answered without waiting for its body.
        std::function<bool(const Request&)> wants_body;
        std::function<Response(const Request&)> respond;
    };

    /// Port 0 takes a free one. Throws if it cannot listen.
    Listener(const std::string& host, int port, std::size_t threads, const Handler& handler);
    ~Listener();

    [[nodiscard]] int port() const { return port_; }

private:
    struct Running;
    std::unique_ptr<Running> running_;
    int port_;
};

} // namespace loops::web
