#pragma once

#include "base/json_fwd.h"
#include "base/units.h"

#include <functional>
#include <map>

namespace loops::web {

constexpr Bytes max_body_size = 5 * mib;

struct Request {
    std::string method;
    std::string path; // Decoded.
    std::map<std::string, std::string> query;
    std::map<std::string, std::string> headers; // Names are in lower case.
    std::string body;

    [[nodiscard]] std::string header(const std::string& name) const {
        return headers.contains(name) ? headers.at(name) : "";
    }
};

/// Sends bytes; false once the client has gone.
using Send = std::function<bool(std::string_view)>;

struct Response {
    int status = 200;
    std::string type;
    std::string body;
    std::map<std::string, std::string> headers;
    /// If set, this is used in place of `body`. The response ends when this returns.
    std::function<void(const Send&)> stream;
};

Response json_response(const Json& document, int status = 200);
Response error_response(int status, std::string_view message);

} // namespace loops::web
