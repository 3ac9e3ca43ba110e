#pragma once

#include "base/result.h"

#include <map>

namespace loops::guest::agent {

using Fields = std::map<std::string, std::string>; // Headers, by lower-case name.

struct Post {
    std::string url;
    Fields headers;
    std::string body;
};

struct Response {
    int status = 0;
    Fields headers;
    std::string body;
};

/// One exchange with a URL of the form http://127.0.0.1:PORT/PATH; any other is `bad_input`.
/// It waits without limit, because the guest holds connections while the daemon restarts.
Result<Response> post_over_http(const Post& post);

} // namespace loops::guest::agent
