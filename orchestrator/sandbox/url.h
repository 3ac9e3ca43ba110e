#pragma once

#include "base/result.h"

namespace loops::sandbox {

struct Url {
    std::string text;
    std::string host;
    std::string origin; // SCHEME://HOST:PORT.
    bool is_https = false;

    [[nodiscard]] bool is_loopback() const;
};

/// Takes HTTP and HTTPS, with no login in the URL. A relative one is read from `base`. An error does not
/// quote the text, which may hold a secret.
Result<Url> parse_url(const std::string& text, const std::string& base = "");

} // namespace loops::sandbox
