#pragma once

#include "model/config.h"
#include "model/home.h"

namespace loops::formats {

/// Reads a home's settings, roles, prices and .env over the shipped ones, and remembers the
/// secrets that they name. An error names the file, the line, the cause and the likely fix.
Result<Config> load_config(const Home& home);

} // namespace loops::formats
