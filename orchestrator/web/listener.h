#pragma once

#include "net/server.h"
#include "web/routes.h"

namespace loops::web {

/// Serves one request to a connection, with bounds on its size and time. The arguments must outlive the
/// server.
net::Server::Service web_service(const Home& home, const Access& access, Streams& streams);

} // namespace loops::web
