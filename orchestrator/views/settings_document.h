#pragma once

#include "base/json_fwd.h"
#include "model/config.h"

namespace loops::views {

/// The settings in force, with their defaults, under the keys of config/loops.yaml. It holds no secret.
Json settings_document(const Config& config);

} // namespace loops::views
