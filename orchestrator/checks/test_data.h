#pragma once

// Inputs and expected outputs that have no telling name. They are known by who mentions them.

#include "base/text.h"

namespace loops::checks {

/// False for source, for prose, and for what package managers and other tools read.
bool may_be_test_data(std::string_view path);

bool mentions_file(std::string_view text, std::string_view path);

/// Whether the folder that holds `path` is part of a path in the text, or a string of its own.
bool mentions_folder(std::string_view text, std::string_view path);

} // namespace loops::checks
