#include "commands/operations.h"

#include <charconv>
#include <fmt/core.h>

namespace loops::commands {

Result<Cap> parse_cap(std::string_view figure, bool in_tokens) {
    std::string text = lower(trim(figure));
    // In dollars a comma may be a decimal mark, so it is refused rather than guessed at.
    text = in_tokens ? replace_all(replace_all(text, ",", ""), "_", "")
                     : text.substr(text.starts_with('$') ? 1 : 0);
    double factor = 1;
    if (in_tokens && (text.ends_with('k') || text.ends_with('m'))) {
        factor = text.back() == 'k' ? 1e3 : 1e6;
        text.pop_back();
    }
    double number = 0;
    const char* last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number, std::chars_format::fixed);
    const bool in_range = number > 0 && number * factor < 1e15;
    if (error != std::errc{} || end != last || !in_range) {
        return bad_input(
            fmt::format("\"{}\" is not a budget: give {}", one_line(figure, 40),
                        in_tokens ? "tokens, such as 500000 or 2m" : "dollars, such as 40 or 12.50"));
    }
    return in_tokens ? Cap{.tokens = static_cast<std::int64_t>(number * factor)} : Cap{.usd = number};
}

} // namespace loops::commands
