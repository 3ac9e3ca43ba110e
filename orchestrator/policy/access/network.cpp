#include "policy/access/network.h"

#include "base/enums.h"

#include <arpa/inet.h>
#include <charconv>

namespace loops::policy {
namespace {

struct AddressRange {
    const char* first;
    std::size_t bits;

    [[nodiscard]] bool holds(const Address& address) const {
        const Address start = parse_address(first).value();
        const std::size_t length = contains(first, ":") ? bits : 96 + bits;
        for (std::size_t bit = 0; bit < length; ++bit) {
            if (((start.at(bit / 8) ^ address.at(bit / 8)) & (0x80U >> (bit % 8))) != 0) {
                return false;
            }
        }
        return true;
    }
};

constexpr AddressRange all_ipv4{"0.0.0.0", 0};
constexpr AddressRange global_ipv6{"2000::", 3};
constexpr AddressRange nat64{"64:ff9b::", 96};

constexpr auto special_ranges = std::to_array<AddressRange>({
    {"0.0.0.0", 8},        // This network.
    {"10.0.0.0", 8},       // Private.
    {"100.64.0.0", 10},    // Carrier NAT, and mesh VPNs.
    {"127.0.0.0", 8},      // Loopback.
    {"168.63.129.16", 32}, // Azure's host services.
    {"169.254.0.0", 16},   // Link-local, with the clouds' metadata.
    {"172.16.0.0", 12},    // Private.
    {"192.0.0.0", 24},     // Protocol assignments.
    {"192.0.2.0", 24},     // Documentation.
    {"192.88.99.0", 24},   // 6to4 relays.
    {"192.168.0.0", 16},   // Private.
    {"198.18.0.0", 15},    // Benchmarks.
    {"198.51.100.0", 24},  // Documentation.
    {"203.0.113.0", 24},   // Documentation.
    {"224.0.0.0", 3},      // Multicast, reserved and broadcast.
    {"2001::", 23},        // Protocol assignments, with Teredo.
    {"2001:db8::", 32},    // Documentation.
    {"2002::", 16},        // 6to4.
    {"3fff::", 20},        // Documentation.
});

bool is_host_name(std::string_view host) {
    return !host.empty() && host.size() <= 253 && !one_of(host.front(), '-', '.') && !contains(host, "..") &&
           !host.ends_with('.') &&
           host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string_view::npos;
}

/// As `parse_endpoint`, but the host may be any text, and a missing port is 0.
std::optional<Endpoint> split_authority(std::string_view text) {
    Endpoint endpoint;
    const auto colon = text.rfind(':');
    if (colon != std::string_view::npos && colon > 0 && (text.find(':') == colon || text[colon - 1] == ']')) {
        const char* const end = text.data() + text.size();
        const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, endpoint.port);
        if (error != std::errc() || stop != end || endpoint.port == 0) {
            return std::nullopt;
        }
        text = text.substr(0, colon);
    }
    text.remove_suffix(text.ends_with('.') ? 1 : 0);
    const bool bracketed = text.starts_with('[') && text.ends_with(']');
    if (const auto address = parse_address(std::string(bracketed ? text.substr(1, text.size() - 2) : text))) {
        endpoint.host = address_text(*address);
    } else {
        endpoint.host = lower(text);
    }
    return endpoint;
}

bool is_web_port(std::uint16_t port) { return one_of(port, 80, 443); }

bool entry_admits(const Endpoint& entry, const Endpoint& endpoint) {
    if (entry.port == 0 ? !is_web_port(endpoint.port) : entry.port != endpoint.port) {
        return false;
    }
    return entry.host == "*" || entry.host == endpoint.host ||
           (entry.host.starts_with("*.") && endpoint.host.ends_with(entry.host.substr(1)));
}

} // namespace

std::optional<Address> parse_address(const std::string& text) {
    Address address{};
    const std::string ipv6 = contains(text, ":") ? text : "::ffff:" + text;
    if (has(text, '\0') || text.find_first_of(".:") == std::string::npos ||
        inet_pton(AF_INET6, ipv6.c_str(), address.data()) != 1) {
        return std::nullopt;
    }
    return address;
}

std::string address_text(const Address& address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    return all_ipv4.holds(address) ? inet_ntop(AF_INET, &address[12], text.data(), text.size())
                                   : inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

bool is_public(const Address& address) {
    if (nat64.holds(address)) {
        return is_public(
            {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, address[12], address[13], address[14], address[15]});
    }
    return (all_ipv4.holds(address) || global_ipv6.holds(address)) &&
           std::ranges::none_of(special_ranges,
                                [&](const AddressRange& range) { return range.holds(address); });
}

std::string Endpoint::text() const {
    return (contains(host, ":") ? '[' + host + ']' : host) + ':' + std::to_string(port);
}

std::string Endpoint::entry() const { return is_web_port(port) && !parse_address(host) ? host : text(); }

bool Endpoint::is_loopback() const { return one_of(host, "localhost", "127.0.0.1", "::1"); }

std::optional<Endpoint> parse_endpoint(std::string_view authority, std::uint16_t default_port) {
    auto endpoint = split_authority(authority);
    if (!endpoint || !(is_host_name(endpoint->host) || parse_address(endpoint->host))) {
        return std::nullopt;
    }
    if (endpoint->port == 0) {
        endpoint->port = default_port;
    }
    return endpoint;
}

bool allows_host(const Strings& allow, const Endpoint& endpoint) {
    return std::ranges::any_of(allow, [&](const std::string& text) {
        const auto entry = split_authority(trim(text));
        return entry && entry_admits(*entry, endpoint);
    });
}

bool allows_address(const Strings& allow, const Address& address, std::uint16_t port) {
    const Endpoint wanted{address_text(address), port};
    return is_public(address) || std::ranges::any_of(allow, [&](const std::string& text) {
               return split_authority(trim(text)) == wanted;
           });
}

} // namespace loops::policy
