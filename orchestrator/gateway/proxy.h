#pragma once

#include "gateway/connection.h"
#include "gateway/meter.h"
#include "policy/access/network.h"

namespace loops::gateway {

/// Where a request to a proxy is going.
struct Destination {
    policy::Endpoint endpoint;
    std::string path; // Includes the query. It is "" for a CONNECT.
};

/// Empty unless the request is a CONNECT, or names an http:// URL.
std::optional<Destination> destination_of(const RequestHead& head);

/// Joins the client to an allowed host for the rest of the connection, or refuses.
void serve_proxy(Meter& meter, const Payer& payer, Connection& client, const RequestHead& head,
                 const Destination& destination);

} // namespace loops::gateway
