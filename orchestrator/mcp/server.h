#pragma once

// The Model Context Protocol: the revision with no handshake, and the earlier ones with `initialize`.

#include "model/home.h"

namespace loops::mcp {

/// Answers each line of `input` on `output`, until either ends. It keeps no state between them.
void serve(const Home& home, int input, int output);

} // namespace loops::mcp
