#pragma once

#include "base/http.h"
#include "base/json_fwd.h"
#include "model/records.h"

namespace loops::llm {

/// An error that a provider reported.
struct Fault {
    std::optional<PauseCause> cause; // Empty if the request itself is to blame.
    std::string detail;
    Duration retry_after{};
    bool may_be_the_request = false; // An error of the server's own, which one request alone can draw.
};

/// Classifies a reply whose status is not 2xx.
Fault fault_of(const HttpReply& reply);

/// Classifies an `error` object. The status is 0 for an error that came inside a 200 reply.
Fault fault_of(int status, const Json& error);

} // namespace loops::llm
