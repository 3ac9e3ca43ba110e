#include "gateway/proxy.h"
#include "policy/holds.h"

#include <cstring>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <thread>

namespace loops::gateway {
namespace {

constexpr Duration connect_timeout = 10s;
constexpr std::size_t max_addresses_tried = 4;

struct Resolved {
    sockaddr_storage socket_address{};
    socklen_t size = 0;
    policy::Address address{};
};

Result<std::vector<Resolved>> look_up(const policy::Endpoint& endpoint) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int code =
            getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first)) {
        return Error(gai_strerror(code));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
    std::vector<Resolved> found;
    for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
        std::array<char, NI_MAXHOST> text{};
        getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
        if (const auto address = policy::parse_address(text.data())) {
            found.push_back({.size = entry->ai_addrlen, .address = *address});
            std::memcpy(&found.back().socket_address, entry->ai_addr, entry->ai_addrlen);
        }
    }
    return found;
}

/// A look-up cannot be interrupted, so it runs on a thread that the attempt's end need not wait for.
Result<std::vector<Resolved>> resolve(const policy::Endpoint& endpoint, const std::stop_token& stop) {
    struct Shared {
        std::mutex mutex;
        std::condition_variable_any done;
        std::optional<Result<std::vector<Resolved>>> found;
    };
    const auto shared = std::make_shared<Shared>();
    std::thread([shared, endpoint] {
        auto found = look_up(endpoint);
        const std::scoped_lock lock(shared->mutex);
        shared->found = std::move(found);
        shared->done.notify_all();
    }).detach();
    std::unique_lock lock(shared->mutex);
    if (!shared->done.wait(lock, stop, [&] { return shared->found.has_value(); })) {
        return Error("the attempt has ended");
    }
    return std::move(*shared->found);
}

Result<Socket> connect_to(const Resolved& target, const Halt& halt) {
    Fd fd(socket(target.socket_address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (!fd ||
        (connect(fd.get(), reinterpret_cast<const sockaddr*>(&target.socket_address), target.size) != 0 &&
         errno != EINPROGRESS)) {
        return system_failure("cannot connect");
    }
    int error = ETIMEDOUT;
    if (socklen_t size = sizeof error; halt.wait(fd.get(), POLLOUT, connect_timeout)) {
        getsockopt(fd.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    if (error != 0) {
        errno = error;
        return system_failure("cannot connect");
    }
    const int on = 1;
    setsockopt(fd.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return Socket(std::move(fd), halt);
}

Result<Socket> connect_to_any(const std::vector<Resolved>& targets, const Halt& halt) {
    Result<Socket> server = Error("it has no address");
    // From both ends of the list, so that a family that does not work cannot use up the tries.
    for (std::size_t i = 0; !server && i < std::min(targets.size(), max_addresses_tried); ++i) {
        server = connect_to(targets[i % 2 == 0 ? i / 2 : targets.size() - 1 - i / 2], halt);
    }
    return server;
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
    // Before any look-up, which would itself carry data out.
    if (!policy::allows_host(allow, endpoint)) {
        client.reply(
            refuse_host(meter, payer, endpoint.entry(), endpoint.entry() + " is not an allowed host"));
        return;
    }
    const Halt& halt = client.socket().halt();
    auto found = resolve(endpoint, halt.token());
    if (found && !found->empty()) {
        const std::string first =
            policy::Endpoint{policy::address_text(found->front().address), endpoint.port}.text();
        std::erase_if(*found, [&](const Resolved& one) {
            return !policy::allows_address(allow, one.address, endpoint.port);
        });
        if (found->empty()) {
            client.reply(
                refuse_host(meter, payer, first,
                            fmt::format("{} leads to {}, which is not a public address and may be a service "
                                        "of this machine or its network",
                                        endpoint.host, first)));
            return;
        }
    }
    const Result<Socket> server = found ? connect_to_any(*found, halt) : found.error();
    if (!server) {
        client.reply(
            text_reply(502, fmt::format("cannot reach {}: {}", endpoint.text(), server.error().message())));
    } else if (!destination.path.empty()) {
        relay(client.socket(), *server, forwarded_head(head, destination) + client.take_over());
    } else if (client.socket().send("HTTP/1.1 200 Connection established\r\n\r\n")) {
        relay(client.socket(), *server, client.take_over());
    }
}

} // namespace loops::gateway
