#pragma once

#include "net/connection.h"

namespace loops::gateway {

using net::Connection;
using net::RequestHead;

/// A plain-text reply from the gateway itself.
inline HttpReply text_reply(int status, const std::string& message) {
    return {status, {{"content-type", "text/plain; charset=utf-8"}}, "Agent Loops: " + message + '\n'};
}

} // namespace loops::gateway
