#pragma once

#include "gateway/connection.h"
#include "gateway/meter.h"
#include "gateway/quota.h"
#include "llm/route.h"

#include <thread>

namespace loops::gateway {

/// One attempt's socket, with a thread for each connection. What a sandbox can hold is bounded for
/// each server, so it cannot starve another.
class AttemptServer {
public:
    AttemptServer(Meter& meter, Grant grant);
    ~AttemptServer() { shut(); }

    /// Cuts every connection, and returns once their calls are settled. Thread-safe.
    void shut();

private:
    void accept_connections();
    void serve(Connection& client);
    void serve_api(Connection& client, const RequestHead& head, const std::string& target);
    void serve_model(Connection& client, const RequestHead& head, llm::Route route, const std::string& query);
    [[nodiscard]] bool has_token(const RequestHead& head) const;

    Meter& meter_;
    Grant grant_;
    Halt halt_;
    Quota connections_;
    Quota body_bytes_;
    Fd listener_;
    std::once_flag shut_;
    std::thread acceptor_;
};

} // namespace loops::gateway
