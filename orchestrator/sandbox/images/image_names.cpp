#include "sandbox/images/image_names.h"

#include "base/result.h"
#include "base/text.h"

#include <fmt/core.h>

namespace loops::sandbox {

std::string context_name(const std::string& image) {
    return image.substr(own_prefix.size(), image.find(':') - own_prefix.size());
}

void check_image_name(const std::string& name) {
    const auto fits = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || contains("._-/:@", std::string(1, static_cast<char>(letter)));
    };
    if (name.empty() || !std::ranges::all_of(name, fits) || contains(name, "..") || contains(name, "//")) {
        throw bad_input(fmt::format("\"{}\" is not the name of an image", one_line(name)));
    }
}

} // namespace loops::sandbox
