#include "attempts/briefing/prompt_parts.h"

#include <fmt/core.h>

namespace loops::attempts {

std::string fenced(std::string_view text) {
    std::string fence = "```";
    while (contains(text, fence)) {
        fence += fence;
    }
    return fmt::format("{0}\n{1}\n{0}\n", fence, trim(text));
}

std::string bullets(std::string_view heading, const Strings& items) {
    return items.empty() ? "" : fmt::format("\n{}:\n- {}\n", heading, join(items, "\n- "));
}

std::string section(std::string_view title, std::string_view body) {
    return trim(body).empty() ? "" : fmt::format("\n## {}\n\n{}\n", title, trim(body));
}

} // namespace loops::attempts
