#pragma once

#include "base/enums.h"
#include "base/text.h"

#include <cstdint>

namespace loops::formats {

/// What a preset's command, variables and files may hold as {{NAME}}.
enum class Placeholder : std::uint8_t {
    model,
    api,
    base_url,
    anthropic_base_url,
    openai_base_url,
    token,
    prompt,
    prompt_file,
    home,
    out,
};
constexpr auto enum_names(Placeholder) {
    return names("model", "api", "base_url", "anthropic_base_url", "openai_base_url", "token", "prompt",
                 "prompt_file", "home", "out");
}

struct Piece {
    std::string text;
    bool is_name = false; // It stood in double braces.
};

/// `text`, cut at each {{NAME}}. Braces around anything but letters, digits, `_`, `-` and `.` stay text.
std::vector<Piece> pieces_of(std::string_view text);

} // namespace loops::formats
