#pragma once

#include "model/config.h"
#include "model/home.h"
#include "web/exchange.h"

namespace loops::web {

/// Who may ask.
struct Access {
    std::string token;
    std::string token_source; // Tells a person where to find the token.
    std::string own_host;     // The host in `web.listen`.
    Strings hosts;            // The names of proxies in front of the server.

    bool operator==(const Access&) const = default;
};

/// Takes the token from $LOOPS_TOKEN, or else from state/token. Makes that file if need be, or throws.
Access access_of(const Home& home, const Config& config);

/// HOST[:PORT] without the port, in lower case.
std::string host_part(std::string_view authority);

/// Refuses a request that a page of another site may have made a browser send.
Result<void> check_site(const Request& request, const Access& access);

bool has_token(const Request& request, const Access& access);

} // namespace loops::web
