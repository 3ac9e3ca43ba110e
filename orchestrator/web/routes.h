#pragma once

#include "web/access.h"
#include "web/streams.h"

namespace loops::web {

/// The answer to any request, as docs/openapi.yaml describes it. Never throws.
Response respond(const Request& request, const Home& home, const Access& access, Streams& streams);

} // namespace loops::web
