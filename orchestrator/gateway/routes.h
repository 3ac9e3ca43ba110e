#pragma once

// What an attempt's socket serves besides model calls: the proxy, git fetches and safe mode's rulings.

#include "gateway/meter.h"
#include "net/connection.h"
#include "policy/access/network.h"

namespace loops::gateway {

using net::Connection;
using net::RequestHead;

/// A plain-text reply from the gateway itself.
inline HttpReply text_reply(int status, const std::string& message) {
    return {status, {{"content-type", "text/plain; charset=utf-8"}}, "Agent Loops: " + message + '\n'};
}

/// Where a request to a proxy is going.
struct Destination {
    policy::Endpoint endpoint;
    std::string path; // Includes the query. It is "" for a CONNECT.
};

/// Empty unless the request is a CONNECT, or names an http:// URL.
std::optional<Destination> destination_of(const RequestHead& head);
/// Joins the client to an allowed host for the rest of the connection, or refuses.
void serve_proxy(Meter& meter, const Payer& payer, Connection& client, const RequestHead& head,
                 const Destination& destination);

/// What follows is HOST/REPOSITORY/ and git's own part of the path.
constexpr std::string_view git_route = "/git/";
/// Lets git in a sandbox fetch from the hosts in `network.fetch`. It passes on nothing but the two requests
/// of a fetch, with no credential, so nothing can be sent to an account there. The job's `git_dependencies`
/// are served from the daemon's copies.
void serve_git_fetch(Meter& meter, const Payer& payer, Connection& client, const RequestHead& head,
                     std::string_view target);

constexpr std::string_view screening_path = "/safe-mode/command";
/// Takes a shell command as the body of a request, and answers {"denial": TEXT}, where "" allows it.
/// A provider's failures and the caps are answered as on the model routes.
HttpReply screen_command(Meter& meter, const Payer& payer, Connection& client);

} // namespace loops::gateway
