#pragma once

#include "guest/forwarder.h"

namespace loops::guest {

/// The TCP addresses that anything in this container listens at.
std::vector<TcpAddress> listeners();

} // namespace loops::guest
