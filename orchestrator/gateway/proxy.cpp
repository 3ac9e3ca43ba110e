#include "base/outer_proxy.h"
#include "gateway/routes.h"
#include "net/lookup.h"
#include "policy/holds.h"

#include <fmt/core.h>
#include <future>
#include <thread>

namespace loops::gateway {
namespace {

constexpr std::size_t max_addresses_tried = 4;

/// Gives numeric addresses, each of which `policy::parse_address` can read.
Result<Strings> look_up(const policy::Endpoint& endpoint) {
    auto found = net::look_up(endpoint.host);
    if (found) {
        std::erase_if(*found, [](const std::string& text) { return !policy::parse_address(text); });
    }
    return found;
}

/// A look-up cannot be interrupted, so it runs on a thread that the attempt's end need not wait for.
Result<Strings> resolve(const policy::Endpoint& endpoint, const std::stop_token& stop) {
    std::packaged_task<Result<Strings>()> task([endpoint] { return look_up(endpoint); });
    auto found = task.get_future();
    std::thread(std::move(task)).detach();
    while (found.wait_for(50ms) != std::future_status::ready) {
        if (stop.stop_requested()) {
            return Error("the attempt has ended");
        }
    }
    return found.get();
}

Result<void> tunnel_to_any(const Strings& addresses, int port, Connection& client, std::string_view to_client,
                           std::string_view to_server) {
    Result<void> joined = Error("it has no address");
    // The tries alternate between the ends of the list, so that a broken IP family cannot use them all up.
    for (std::size_t i = 0; !joined && i < std::min(addresses.size(), max_addresses_tried); ++i) {
        const std::size_t index = i % 2 == 0 ? i / 2 : addresses.size() - 1 - i / 2;
        joined = client.tunnel(addresses[index], port, to_client, to_server);
    }
    return joined;
}

/// "" for a direct connection. Behind a proxy, a public name often has no address that this machine can find.
std::string proxy_towards(const policy::Endpoint& endpoint, const Result<Strings>& addresses) {
    const auto is_public = [](const std::string& address) {
        return policy::is_public(*policy::parse_address(address));
    };
    return !addresses || std::ranges::all_of(*addresses, is_public)
               ? outer_proxy_for(own_environment(), endpoint.host, endpoint.port)
               : "";
}

/// The head for the server. Its body follows as the client framed it, and then the server closes.
std::string forwarded_head(const RequestHead& head, const Destination& destination) {
    const std::string authority = destination.endpoint.text();
    std::string text =
        fmt::format("{} {} HTTP/1.{}\r\nHost: {}\r\nConnection: close\r\n", head.method, destination.path,
                    head.is_http_1_0 ? 0 : 1,
                    destination.endpoint.port == 80 ? authority.substr(0, authority.rfind(':')) : authority);
    for (const auto& [name, value] : head.headers) {
        if (!one_of(name, "host", "connection", "keep-alive", "upgrade", "te") &&
            !name.starts_with("proxy-")) {
            text += fmt::format("{}: {}\r\n", name, value);
        }
    }
    return text + "\r\n";
}

HttpReply refuse_host(Meter& meter, const Payer& payer, const std::string& entry, const std::string& reason) {
    const Hold why = policy::holds::refused_host(payer.job, entry, reason);
    meter.record_refusal(payer, IncidentKind::refused_host, entry, why);
    return text_reply(403, fmt::format("{}. A person can allow it with: {}", why.reason, why.command()));
}

} // namespace

std::optional<Destination> destination_of(const RequestHead& head) {
    constexpr std::string_view scheme = "http://";
    std::string_view authority = head.target;
    std::string path;
    const bool tunnel = head.method == "CONNECT";
    if (!tunnel) {
        if (lower(authority.substr(0, scheme.size())) != scheme) {
            return std::nullopt;
        }
        authority.remove_prefix(scheme.size());
        const auto end = std::min(authority.find_first_of("/?"), authority.size());
        path = (authority.substr(end).starts_with('/') ? "" : "/") + std::string(authority.substr(end));
        authority = authority.substr(0, end);
    }
    const auto endpoint = policy::parse_endpoint(authority, tunnel ? 443 : 80);
    return endpoint ? std::optional(Destination{*endpoint, path}) : std::nullopt;
}

void serve_proxy(Meter& meter, const Payer& payer, Connection& client, const RequestHead& head,
                 const Destination& destination) {
    const policy::Endpoint& endpoint = destination.endpoint;
    const Strings allow = meter.allowlist(payer.job);
    // The name is checked before any look-up, because a look-up would itself carry data out.
    if (!policy::allows_host(allow, endpoint)) {
        client.reply(
            refuse_host(meter, payer, endpoint.entry(), endpoint.entry() + " is not an allowed host"));
        return;
    }
    auto found = resolve(endpoint, client.stop_token());
    if (found && !found->empty()) {
        const std::string host = policy::address_text(*policy::parse_address(found->front()));
        const std::string first = policy::Endpoint{host, endpoint.port}.text();
        std::erase_if(*found, [&](const std::string& address) {
            return !policy::allows_address(allow, *policy::parse_address(address), endpoint.port);
        });
        if (found->empty()) {
            const std::string reason =
                endpoint.host + " leads to " + first +
                ", which is not a public address and may be a service of this machine or its network";
            client.reply(refuse_host(meter, payer, first, reason));
            return;
        }
    }
    const bool is_connect = destination.path.empty();
    const std::string to_client = is_connect ? "HTTP/1.1 200 Connection established\r\n\r\n" : "";
    const std::string to_server = is_connect ? "" : forwarded_head(head, destination);
    const auto joined = guarded([&] {
        if (const std::string proxy = proxy_towards(endpoint, found); !proxy.empty()) {
            client.tunnel(connect_through(proxy, endpoint.text(), client.stop_token()).value(), to_client,
                          to_server);
        } else {
            tunnel_to_any(found.value(), endpoint.port, client, to_client, to_server).value();
        }
    });
    if (!joined) {
        client.reply(text_reply(502, "cannot reach " + endpoint.text() + ": " + joined.error().message()));
    }
}

} // namespace loops::gateway
