#pragma once

#include "base/json_fwd.h"

#include <cstdint>
#include <string>

namespace loops::llm {

/// What a request asks of a provider beyond reading its text and answering once.
struct RequestFeatures {
    std::string hosted;      // The first thing that has the provider reach out or read what it stores.
    std::string unmeterable; // The first thing whose cost cannot be bounded or measured.
    bool has_document = false;
    std::int64_t extra_tokens = 0; // Is added to the request's size in bytes. Images can make it negative.
};

/// Knows all three wire formats at once, since local servers take a mixture.
RequestFeatures features_of(const Json& body);

} // namespace loops::llm
