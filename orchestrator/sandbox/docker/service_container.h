#pragma once

#include "base/json_fwd.h"
#include "sandbox/mounts.h"

namespace loops::sandbox {

/// The body of the Engine API's create call for a service. `image` is the image's `Config`.
std::string service_document(const Sandbox& sandbox, const std::string& home_id, const Service& service,
                             const Json& image);

} // namespace loops::sandbox
