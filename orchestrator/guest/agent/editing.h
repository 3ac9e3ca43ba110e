#pragma once

// What the `read` and `edit` tools do to a file's text. Errors are worded for the model.

#include "base/result.h"

namespace loops::guest::agent {

struct LineRange {
    std::size_t first = 1;
    std::size_t count = 2000;
};

/// The lines with their numbers, in about `text_limit` bytes at most, saying where to read on.
Result<std::string> numbered_lines(std::string_view text, LineRange range, std::size_t text_limit);

struct Edit {
    std::string old_text;
    std::string new_text;
    bool everywhere = false;
};

struct Edited {
    std::string text;
    std::size_t first_line = 0;
    std::size_t places = 0;
};

/// Replaces an exact and unique match. LF and CRLF match each other; new lines take the ending of
/// the place that they go to, and every other byte stays as it was.
Result<Edited> apply_edit(std::string_view text, const Edit& edit);

} // namespace loops::guest::agent
