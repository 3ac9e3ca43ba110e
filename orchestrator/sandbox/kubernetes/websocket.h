#pragma once

// The frames of RFC 6455, for a client. Debian 12's libcurl is built without them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace loops::sandbox {

enum class Opcode : std::uint8_t { continuation = 0, binary = 2, close = 8, ping = 9, pong = 10 };

struct WebSocketFrame {
    Opcode opcode = Opcode::binary;
    bool is_final = true;
    std::string_view payload;
};

/// The payload must be under 64 KiB.
std::string client_frame(Opcode opcode, std::string_view payload, std::uint32_t mask);

/// Takes a server's frame from the front of `bytes`, if a whole one is there. Throws if it is absurdly large.
std::optional<WebSocketFrame> take_server_frame(std::string_view& bytes);

} // namespace loops::sandbox
