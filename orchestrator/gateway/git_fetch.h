#pragma once

#include "gateway/connection.h"
#include "gateway/meter.h"

// The route by which git in a sandbox fetches from the hosts in `network.fetch`. It passes on nothing
// but the two requests of a fetch, with no credential, so nothing can be sent to an account there.
namespace loops::gateway {

/// What follows is HOST/REPOSITORY/ and git's own part of the path.
constexpr std::string_view git_route = "/git/";

void serve_git_fetch(Meter& meter, const Payer& payer, Connection& client, const RequestHead& head,
                     std::string_view target);

} // namespace loops::gateway
