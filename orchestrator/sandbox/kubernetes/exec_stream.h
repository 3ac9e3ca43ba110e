#pragma once

#include "sandbox/kubernetes/credentials.h"
#include "sandbox/transfer/mux.h"

#include <memory>

namespace loops::sandbox {

/// Opens the WebSocket of an `exec` call, whose path and query are `target`. The status that ends such a
/// stream says nothing of whether all its bytes came, so every end is an error.
std::unique_ptr<Wire> open_exec_stream(const ClusterAccess& access, const std::string& target,
                                       const std::stop_token& stop);

} // namespace loops::sandbox
