#include "base/encoding.h"

#include <iconv.h>

#include <array>
#include <cerrno>
#include <memory>

namespace loops::inline base {

Result<std::string> reencoded(std::string_view text, const std::string& from, const std::string& to) {
    iconv_t opened = iconv_open(to.c_str(), from.c_str());
    if (reinterpret_cast<std::intptr_t>(opened) == -1) {
        return bad_input("there is no conversion from " + from + " to " + to);
    }
    const auto close_converter = [](iconv_t converter) { iconv_close(converter); };
    const std::unique_ptr<void, decltype(close_converter)> converter(opened);
    std::string result;
    std::array<char, 16384> buffer;
    char* input = const_cast<char*>(text.data()); // iconv only reads it.
    for (std::size_t left = text.size(); left > 0;) {
        char* output = buffer.data();
        std::size_t room = buffer.size();
        if (iconv(converter.get(), &input, &left, &output, &room) == static_cast<std::size_t>(-1) &&
            errno != E2BIG) {
            const ErrorKind kind = errno == EINVAL ? ErrorKind::incomplete : ErrorKind::bad_input;
            return Error("it is not valid " + from + " text", kind);
        }
        result.append(buffer.data(), output);
    }
    return result;
}

Result<std::string> decoded_text(std::string_view bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        return reencoded(bytes, "UTF-16", "UTF-8");
    }
    while (bytes.starts_with("\uFEFF")) {
        bytes.remove_prefix(3);
    }
    return std::string(bytes);
}

} // namespace loops::inline base
