#pragma once

// For trying a change to the settings before it is saved.

#include "model/config.h"
#include "model/home.h"

namespace loops::formats {

/// New text for config/loops.yaml or for a role.
struct Draft {
    fs::path path; // From `own_file`.
    std::string text;
};

/// Where the home has NAME.yaml in `folder`, however it is spelt, or else would have it.
fs::path own_file(const fs::path& folder, const std::string& name);

/// What the YAML files alone say, with `draft` in place of its file. Reads no secrets or variables.
Result<Config> config_as_written(const Home& home, const Draft* draft = nullptr);

} // namespace loops::formats
