#pragma once

#include "base/result.h"

#include <string_view>

namespace loops::inline base {

/// `text` in another of iconv's encodings. Text that stops inside a character is `incomplete`.
Result<std::string> reencoded(std::string_view text, const std::string& from, const std::string& to);

/// A text file's bytes as UTF-8, without a byte order mark. Such a mark may say that it is UTF-16.
Result<std::string> decoded_text(std::string_view bytes);

} // namespace loops::inline base
