#pragma once

// The proxy that this machine is behind, as the usual variables name it.

#include "base/process.h"

namespace loops::inline base {

/// The proxy's URL for that host, or "" if there is none or `no_proxy` names the host.
std::string outer_proxy_for(const Environment& env, std::string_view host, int port);

/// A socket on which the proxy has agreed to pass bytes to and from `authority`, which is HOST:PORT.
Result<Fd> connect_through(const std::string& proxy, const std::string& authority,
                           const std::stop_token& stop);

} // namespace loops::inline base
