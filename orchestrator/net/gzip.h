#pragma once

#include "base/result.h"
#include "base/units.h"

namespace loops::net {

std::string gzipped(std::string plain);

/// Also reads zlib's own format. A result over `limit` is `bad_input`.
Result<std::string> gunzipped(std::string packed, Bytes limit);

} // namespace loops::net
