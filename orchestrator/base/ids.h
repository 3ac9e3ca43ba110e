#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace loops::inline base {

/// Random lower-case letters and digits, without look-alikes, beginning with a letter.
std::string random_id(std::size_t length = 6);

/// Unguessable.
inline std::string random_token() { return random_id(32); }

/// Twelve hex digits that stay the same for the same text, in every release. Not for security.
std::string stable_hash(std::string_view text);

} // namespace loops::inline base
