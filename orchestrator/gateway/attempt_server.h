#pragma once

#include "gateway/routes.h"
#include "llm/route.h"
#include "net/quota.h"
#include "net/server.h"

namespace loops::gateway {

/// One attempt's socket, with a thread for each connection. What a sandbox can hold is bounded for
/// each server, so it cannot starve another.
class AttemptServer {
public:
    AttemptServer(Meter& meter, Grant grant);

    /// Cuts every connection, and returns once their calls are settled. Thread-safe.
    void shut() { server_.stop(); }

private:
    void serve(Connection& client, const Result<RequestHead>& head);
    void serve_api(Connection& client, const RequestHead& head, const std::string& target);
    void serve_model(Connection& client, const RequestHead& head, llm::Route route, const std::string& query);
    [[nodiscard]] bool has_token(const RequestHead& head) const;

    Meter& meter_;
    Grant grant_;
    net::Quota body_bytes_;
    net::Server server_;
};

} // namespace loops::gateway
