#include "sandbox/kubernetes/websocket.h"

#include "base/result.h"
#include "base/units.h"

#include <bit>

namespace loops::sandbox {
namespace {

constexpr unsigned high_bit = 0x80;
constexpr unsigned two_bytes_follow = 126;
constexpr unsigned eight_bytes_follow = 127;

} // namespace

std::string client_frame(Opcode opcode, std::string_view payload, std::uint32_t mask) {
    std::string frame;
    const auto put = [&](std::size_t byte) { frame += static_cast<char>(byte); };
    put(high_bit | static_cast<unsigned>(opcode));
    put(high_bit | std::min<std::size_t>(payload.size(), two_bytes_follow));
    if (payload.size() >= two_bytes_follow) {
        put(payload.size() >> 8U);
        put(payload.size());
    }
    const auto key = std::bit_cast<std::array<char, 4>>(mask);
    frame.append(key.data(), key.size()).append(payload);
    char* const body = frame.data() + frame.size() - payload.size();
    for (std::size_t at = 0; at < payload.size(); ++at) {
        body[at] = static_cast<char>(body[at] ^ key[at % key.size()]);
    }
    return frame;
}

std::optional<WebSocketFrame> take_server_frame(std::string_view& bytes) {
    if (bytes.size() < 2) {
        return std::nullopt;
    }
    const auto first = static_cast<unsigned char>(bytes[0]);
    Bytes size = static_cast<unsigned char>(bytes[1]);
    const std::size_t head = size == two_bytes_follow ? 4 : size == eight_bytes_follow ? 10 : 2;
    if (bytes.size() < head) {
        return std::nullopt;
    }
    size = head == 2 ? size : 0;
    for (const char byte : bytes.substr(2, head - 2)) {
        size = size << 8U | static_cast<unsigned char>(byte);
    }
    if (size > 16 * mib) {
        throw Error("the stream was garbled", ErrorKind::unavailable);
    }
    if (bytes.size() < head + size) {
        return std::nullopt;
    }
    const WebSocketFrame frame{static_cast<Opcode>(first & 0xFU), (first & high_bit) != 0,
                               bytes.substr(head, size)};
    bytes.remove_prefix(head + size);
    return frame;
}

} // namespace loops::sandbox
