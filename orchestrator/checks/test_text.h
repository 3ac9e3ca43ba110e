#pragma once

// What the text of a test file shows, in any language.

#include "base/text.h"

#include <map>

namespace loops::checks {

/// Whether `after` still has each line of `before`, in order. Blank lines do not count.
bool only_adds_lines(std::string_view before, std::string_view after);

/// Whether a new line names tests, their runners or their assertions.
bool begins_to_speak_of_tests(std::string_view before, std::string_view after);

/// Whether a new line of a test file looks able to change how other tests end.
bool adds_a_hook(std::string_view before, std::string_view after);

/// How many tests it declares in a form that is known here.
int declared_tests(std::string_view text);

/// Lines that assert something, without their indentation, each with a version that should not hold.
using Falsehoods = std::map<std::string, std::string, std::less<>>;

Falsehoods falsehoods_for(std::string_view text);

std::string with_falsehoods(std::string_view text, const Falsehoods& falsehoods);

} // namespace loops::checks
