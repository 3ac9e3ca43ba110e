#pragma once

// Follows a command through the scripts, make targets and package scripts that it calls.

#include "base/text.h"

#include <functional>
#include <optional>
#include <set>

namespace loops::checks {

/// The content of a file in the tree that holds the old checks.
using ReadFile = std::function<std::optional<std::string>(const std::string& path)>;

struct Reach {
    std::set<std::string> scripts;  // That are part of the check.
    std::set<std::string> doubtful; // Those of `scripts` that may be the product itself.
    std::set<std::string> helpers;  // Those of `doubtful` that are likelier to be libraries of assertions.
    std::set<std::string> compared; // Files that some output is compared with.
    std::set<std::string> missing;  // Scripts and modules that it would run if the tree had them.
    std::set<std::string> goals;    // Of make.
    std::string text;               // Of the command, and of each recipe and shell script that it calls.
    bool compares = false;          // It calls `diff` or `cmp`.
    bool runs_code = false;         // False if it only looks at files, with the likes of `test` and `grep`.
};

Reach reach_of(const std::string& command, const ReadFile& read);

/// `setup` tries nothing out, so each shell script that it calls is part of the harness.
Reach reach_of_setup(const std::string& command, const ReadFile& read);

} // namespace loops::checks
