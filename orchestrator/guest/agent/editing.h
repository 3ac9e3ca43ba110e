#pragma once

// What the `edit` tool does to a file's text. Errors are worded for the model.

#include "base/result.h"

namespace loops::guest::agent {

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

/// Replaces a unique match, which may differ only by line numbers or by blanks at the ends of lines. LF and
/// CRLF match each other; new lines take the ending of the place that they go to, and every other byte stays
/// as it was.
Result<Edited> apply_edit(std::string_view text, const Edit& edit);

} // namespace loops::guest::agent
