#include "base/base64.h"

#include <boost/beast/core/detail/base64.hpp>
#include <cstdint>

namespace loops::inline base {

namespace codec = boost::beast::detail::base64;

std::string to_base64(std::string_view bytes) {
    std::string text(codec::encoded_size(bytes.size()), '\0');
    codec::encode(text.data(), bytes.data(), bytes.size());
    return text;
}

std::string from_base64(std::string_view text) {
    std::string bytes(text.size(), '\0');
    bytes.resize(codec::decode(bytes.data(), text.data(), text.size()).first);
    return bytes;
}

} // namespace loops::inline base
