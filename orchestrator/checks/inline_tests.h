#pragma once

// Tests that live in source files: Rust's test items, and the examples in Rust's and Python's documentation.

#include "base/text.h"

namespace loops::checks {

bool may_hold_tests(std::string_view path);

/// The test items of a Rust file, or the lines with which another source file tests itself.
std::string inline_tests(std::string_view path, std::string_view source);

/// The source without its test items and examples, and without white space.
std::string bare_code(std::string_view path, std::string_view source);

/// Two versions of a file. One that does not exist is "".
struct Versions {
    std::string path;
    std::string before;
    std::string after;
};

/// For each file, its new code with the old tests. A test that has moved from one of the files to another
/// follows its code there.
Strings with_old_tests(const std::vector<Versions>& files);

/// The old code with the new tests.
std::string with_new_tests(const Versions& file);

} // namespace loops::checks
