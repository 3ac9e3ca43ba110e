#pragma once

#include "forge/client.h"

namespace loops::forge {

struct PullRequest {
    std::string branch;
    std::string base_branch;
    std::string title;
    std::string body;
    bool is_draft = false;
    bool may_open = true;     // If not, only a request that is open is updated.
    std::string earlier_base; // An open request that still has this base is given `base_branch`.
};

struct PublishedRequest {
    std::int64_t number = 0; // Zero if none is open, and none may be opened.
    std::string url;
};

/// Opens the request, or replaces our own part of the body of the one that is open for its branch. A draft of
/// its own making is marked ready when `is_draft` is off. Safe to repeat. A fault that may pass by itself is
/// `unavailable`.
Result<PublishedRequest> publish(Client& client, const PullRequest& request);

} // namespace loops::forge
