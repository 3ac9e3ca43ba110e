#pragma once

// Rust source cut into its items, with no more grammar than that takes.

#include "base/text.h"

namespace loops::checks {

struct RustItem {
    std::string_view text; // With the comments and the space before it. The items' texts make up the whole.
    std::string code;      // The same without comments and white space.
    std::string keyword;   // `fn`, `mod` or `use`, or "" for any other item.
    std::string name;      // Of a function or a module.
    std::string_view body; // Inside its braces.
    bool is_test = false;  // A function that the runner calls.
    bool is_for_tests = false;
};

std::vector<RustItem> rust_items(std::string_view source);

/// The item's text with another body.
std::string with_body(const RustItem& item, std::string_view body);

} // namespace loops::checks
