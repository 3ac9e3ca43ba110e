#pragma once

#include <string>
#include <string_view>

namespace loops::inline base {

std::string to_base64(std::string_view bytes);

/// Stops at the first character that is not of the alphabet.
std::string from_base64(std::string_view text);

} // namespace loops::inline base
