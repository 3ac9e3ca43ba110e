#pragma once

#include "base/text.h"

namespace loops::checks {

/// A docstring or a doc comment that holds an example which a runner may run.
struct DocExample {
    std::string owner; // What it documents.
    std::string_view text;
    std::string examples; // Only the lines that are run or compared.
};

std::vector<DocExample> doc_examples(std::string_view path, std::string_view source);

/// `source`, with the documentation of `other` wherever that has other examples for the same owner.
std::string with_examples_of(std::string_view path, std::string_view source, std::string_view other);

} // namespace loops::checks
