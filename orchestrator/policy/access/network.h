#pragma once

#include "base/text.h"

#include <array>
#include <cstdint>
#include <optional>

namespace loops::policy {

/// An IPv6 address, or an IPv4 one in its mapped form.
using Address = std::array<std::uint8_t, 16>;

std::optional<Address> parse_address(const std::string& text);
std::string address_text(const Address& address);

/// False for loopback, private, link-local, multicast and reserved ranges, and for an IPv6 address
/// that carries such an IPv4 one.
bool is_public(const Address& address);

struct Endpoint {
    std::string host; // In lower case, with no brackets or final dot. An address is in its shortest form.
    std::uint16_t port = 0;

    /// "HOST:PORT".
    [[nodiscard]] std::string text() const;
    /// The narrowest allowlist entry that admits it.
    [[nodiscard]] std::string entry() const;
    [[nodiscard]] bool is_loopback() const;

    bool operator==(const Endpoint&) const = default;
};

/// Reads "HOST", "HOST:PORT" or "[ADDRESS]:PORT". A name may hold letters, digits and `-_.` only, so
/// it is safe to show and to put in a command.
std::optional<Endpoint> parse_endpoint(std::string_view authority, std::uint16_t default_port);

/// Whether the name may be looked up at all. An entry is HOST, *.DOMAIN or *, for ports 80 and 443,
/// or any of them with :PORT.
bool allows_host(const Strings& allow, const Endpoint& endpoint);

/// Whether an allowed name may lead here: to a public address, or to one that is listed with its port.
bool allows_address(const Strings& allow, const Address& address, std::uint16_t port);

} // namespace loops::policy
