#pragma once

// The Model Context Protocol: the revision with no handshake, and the earlier ones with `initialize`.

#include "model/home.h"

namespace loops::mcp {

/// The reply to one line of JSON-RPC, or "" if none is due. It keeps no state between calls.
std::string reply_to(const Home& home, std::string_view line);

/// Answers each line of `input` on `output`, until either ends.
void serve(const Home& home, int input, int output);

} // namespace loops::mcp
