#pragma once

#include "gateway/socket.h"

#include <httplib.h>

namespace loops::web {

/// The library's server, held to one request to a connection, of bounded size and time. By itself it
/// reads headers without end, so anyone who can connect could fill the memory, or hold a thread for ever.
class BoundedServer final : public httplib::Server {
public:
    /// Also cuts off the requests that are still being read, which `stop` would wait for.
    void stop_now();

private:
    bool process_and_close_socket(int socket) override;

    gateway::Halt halt_;
};

} // namespace loops::web
