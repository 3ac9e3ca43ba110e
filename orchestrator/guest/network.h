#pragma once

#include <string>

namespace loops::guest {

/// Words for what can be reached from here, or "" if the network is closed. In a pod, an interface may stay
/// up behind a NetworkPolicy, so there the cluster's own addresses are tried. Nothing is sent to them.
std::string way_out();

/// Leaves only loopback, for good. Without NET_ADMIN it does nothing.
void remove_interfaces();

} // namespace loops::guest
