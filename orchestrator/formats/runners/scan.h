#pragma once

// The pieces that a runner's lines are made of.

#include <initializer_list>
#include <optional>
#include <string_view>

namespace loops::formats::runners {

/// No count is higher, so that a few can be added without overflow.
constexpr int highest_count = 100'000'000;

/// Takes `prefix` off the text, if it is there.
bool take(std::string_view& text, std::string_view prefix);
/// Takes off the first of `prefixes` that is there.
bool take_any(std::string_view& text, std::initializer_list<std::string_view> prefixes);
std::optional<int> take_number(std::string_view& text);

/// All of `text` if `mark` is not in it.
std::string_view before(std::string_view text, std::string_view mark);
/// Nothing if `mark` is not in it.
std::string_view after(std::string_view text, std::string_view mark);

/// The 3 of "3 passed" and of "Failures: 3". Zero if the line has no such number.
int count_before(std::string_view line, std::string_view label);
int count_after(std::string_view line, std::string_view label);

std::size_t indent_of(std::string_view line);
bool is_made_of(std::string_view text, std::string_view letters);

/// A test's name without the " (12 ms)" or " (0.5s)" that may follow it.
std::string_view without_duration(std::string_view name);

/// Whether the message begins with the type of an exception, such as "TypeError: ".
bool names_exception(std::string_view message);
/// The same, if that exception is not an assertion's failure.
bool names_error(std::string_view message);

} // namespace loops::formats::runners
