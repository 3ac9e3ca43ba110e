#pragma once

#include <nlohmann/json_fwd.hpp>

namespace loops::inline base {

using Json = nlohmann::ordered_json;

} // namespace loops::inline base
