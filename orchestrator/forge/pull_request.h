#pragma once

#include "base/http.h"
#include "forge/host.h"

namespace loops::forge {

struct PullRequest {
    std::string branch;
    std::string base_branch;
    std::string title;
    std::string body;
    bool is_draft = false;
    bool may_open = true; // If not, only a request that is open is updated.
};

using Transport = std::function<Result<HttpReply>(HttpRequest)>;

/// Opens the request, or replaces the body of the one that is open for its branch, and gives its
/// URL, or "" if it may open none. A draft of its own making is marked ready when `is_draft` is off.
/// Safe to repeat. A fault that may pass by itself is `unavailable`.
Result<std::string> publish(const Host& host, const PullRequest& request, const Transport& send);

} // namespace loops::forge
