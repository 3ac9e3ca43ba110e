#pragma once

#include "model/config.h"
#include "model/home.h"
#include "web/exchange.h"

namespace loops::web {

/// Who may ask.
struct Access {
    std::string token;
    std::string token_source; // Where a person finds it.
    std::string own_host;     // Of `web.listen`.
    Strings hosts;            // Of proxies.

    bool operator==(const Access&) const = default;
};

/// With $LOOPS_TOKEN, or else state/token, which is made if need be. Throws if it cannot be.
Access access_of(const Home& home, const Config& config);

/// HOST[:PORT] without the port, in lower case.
std::string host_part(std::string_view authority);

/// Refuses a request that a page of another site may have made a browser send.
Result<void> check_site(const Request& request, const Access& access);

bool has_token(const Request& request, const Access& access);

} // namespace loops::web
