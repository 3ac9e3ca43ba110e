#include "formats/runners/scan.h"

#include "base/text.h"

namespace loops::formats::runners {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

std::string_view exception_type(std::string_view message) {
    message = trim(message);
    return message.substr(0, message.find_first_of(": "));
}

} // namespace

bool take(std::string_view& text, std::string_view prefix) {
    const bool is_there = text.starts_with(prefix);
    text.remove_prefix(is_there ? prefix.size() : 0);
    return is_there;
}

bool take_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return take(text, prefix); });
}

std::optional<int> take_number(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of(decimal_digits));
    text.remove_prefix(digits.size());
    int number = 0;
    for (const char digit : digits) {
        number = std::min(10 * number + (digit - '0'), highest_count);
    }
    return digits.empty() ? std::nullopt : std::optional(number);
}

std::string_view before(std::string_view text, std::string_view mark) {
    return text.substr(0, text.find(mark));
}

std::string_view after(std::string_view text, std::string_view mark) {
    const auto at = text.find(mark);
    return at == std::string_view::npos ? std::string_view{} : text.substr(at + mark.size());
}

int count_before(std::string_view line, std::string_view label) {
    for (auto at = line.find(label); at != std::string_view::npos; at = line.find(label, at + 1)) {
        std::string_view digits = line.substr(0, at);
        digits.remove_prefix(digits.find_last_not_of(decimal_digits) + 1);
        if (const auto number = take_number(digits)) {
            return *number;
        }
    }
    return 0;
}

int count_after(std::string_view line, std::string_view label) {
    std::string_view rest = trim(after(line, label));
    return take_number(rest).value_or(0);
}

std::size_t indent_of(std::string_view line) { return std::min(line.find_first_not_of(' '), line.size()); }

bool is_made_of(std::string_view text, std::string_view letters) {
    return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

std::string_view without_duration(std::string_view name) {
    const auto at = name.rfind(" (");
    if (at == std::string_view::npos || !name.ends_with("s)")) {
        return name;
    }
    std::string_view time = name.substr(at + 2);
    return take_number(time) && is_made_of(time, "0123456789. ms)") ? name.substr(0, at) : name;
}

bool names_exception(std::string_view message) {
    const std::string_view type = exception_type(message);
    return type.ends_with("Error") || type.ends_with("Exception");
}

bool names_error(std::string_view message) {
    return names_exception(message) && !contains(message, "Error: expect(") &&
           !contains_any(exception_type(message), {"Assert", "Expectation", "Failure"});
}

} // namespace loops::formats::runners
