#pragma once

// Files such as package.json and CMakeLists.txt say both how the tests run and what the code needs.

#include "base/text.h"

#include <set>

namespace loops::checks {

/// What the rest of a change does, which a build file may have to follow.
struct BuildNeeds {
    std::set<std::string, std::less<>> code;  // Stems of the source files and folders that came or went.
    std::set<std::string, std::less<>> tests; // Stems of the test files that came.
    std::set<std::string> goals;              // That the command asks of make.
};

/// The old file, with only those changes that the new code needs: its dependencies and its source files. It
/// is `after` itself if there were no others.
std::string with_old_harness(std::string_view path, const std::string& before, const std::string& after,
                             const BuildNeeds& needs);

// One for each form of file.
std::string old_package_harness(const std::string& before, const std::string& after);
std::string old_runner_sections(const std::string& before, const std::string& after);
std::string old_statements(std::string_view path, const std::string& before, const std::string& after,
                           const BuildNeeds& needs);

} // namespace loops::checks
