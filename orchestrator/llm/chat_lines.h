#pragma once

// What a `read` tool shows of a file.

#include "llm/chat_arguments.h"

namespace loops::llm {

struct LineRange {
    std::size_t first = 1;
    std::size_t count = 2000;
};

/// From `first_line` and `lines`.
LineRange line_range(const Arguments& arguments);

/// The lines with their numbers, in about `text_limit` bytes at most, saying where to read on. An error is
/// worded for the model.
Result<std::string> numbered_lines(std::string_view text, LineRange range, std::size_t text_limit);

} // namespace loops::llm
