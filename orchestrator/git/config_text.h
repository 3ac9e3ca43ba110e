#pragma once

// The syntax of git's settings, for the files that a repository carries. No `include` is followed.

#include "base/text.h"

namespace loops::git {

struct Setting {
    std::string section; // In lower case, as is `key`.
    std::string subsection;
    std::string key;
    std::string value;
};

/// In the file's order. A line that makes no sense is passed over.
std::vector<Setting> parse_settings(std::string_view text);

/// `text` as a value or as the name of a subsection, on one line.
std::string quoted_setting(std::string_view text);

} // namespace loops::git
