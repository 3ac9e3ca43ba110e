#pragma once

#include "model/config.h"
#include "model/home.h"

namespace loops::formats {

/// Reads a home's settings, roles, prices and .env over the shipped ones, and remembers the
/// secrets that they name. An error names the file, the line, the cause and the likely fix. A role's
/// file that cannot be read is no error: that role is missing, and is in `broken_roles`.
Result<Config> load_config(const Home& home);

/// New text for config/loops.yaml or for a role, to be tried before it is saved.
struct Draft {
    fs::path path; // From `own_file`.
    std::string text;
};

/// Where the home has NAME.yaml in `folder`, however it is spelt, or else would have it.
fs::path own_file(const fs::path& folder, const std::string& name);

/// What the YAML files alone say, with `draft` in place of its file. It holds no secrets or variables.
/// Fails if the draft breaks a role.
Config config_as_written(const Home& home, const Draft* draft = nullptr);

} // namespace loops::formats
