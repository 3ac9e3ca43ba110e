#pragma once

#include "base/text.h"

namespace loops::trial {

/// The source without its comments, docstrings, inline tests and layout. Two versions of a file for which it
/// is equal behave alike, so no check can be expected to tell them apart.
std::string code_text(std::string_view path, std::string_view source);

} // namespace loops::trial
