#include "guest/listeners.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <array>
#include <fstream>

namespace loops::guest {
namespace {

/// The kernel writes an address as words of 32 bits in hex, each in the machine's own byte order.
std::string address_from_hex(const std::string& hex) {
    std::array<std::uint32_t, 4> words{};
    for (std::size_t at = 0; at < words.size() && 8 * at < hex.size(); ++at) {
        words.at(at) = static_cast<std::uint32_t>(std::stoul(hex.substr(8 * at, 8), nullptr, 16));
    }
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(hex.size() > 8 ? AF_INET6 : AF_INET, words.data(), text.data(), text.size());
    return replace_all(text.data(), "::ffff:", "");
}

} // namespace

std::vector<TcpAddress> listeners() {
    std::vector<TcpAddress> found;
    for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
        std::ifstream input(table);
        for (std::string line; std::getline(input, line);) {
            const Strings columns = split(single_spaced(line), ' ');
            if (columns.size() > 3 && columns[3] == "0A") {
                const Strings local = split(columns[1], ':');
                found.push_back({address_from_hex(local.at(0)), std::stoi(local.at(1), nullptr, 16)});
            }
        }
    }
    return found;
}

} // namespace loops::guest
