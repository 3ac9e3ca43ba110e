#pragma once

// Files such as package.json and CMakeLists.txt say both how the tests run and what the code needs.

#include "base/text.h"

#include <set>

namespace loops::checks {

/// What the rest of a change does, which a build file may have to follow.
struct BuildNeeds {
    std::set<std::string, std::less<>> code;  // Stems of the source files and folders that came or went.
    std::set<std::string, std::less<>> tests; // Stems of the test files that came.
    std::set<std::string> edited; // Source files that changed and stayed, from the build file's folder.
    std::set<std::string> goals;  // That the command asks of make.

    /// A build that turns away from such a file would leave its change untested.
    [[nodiscard]] bool is_edited(std::string_view path) const {
        return edited.contains(std::string(path.substr(path.starts_with("./") ? 2 : 0)));
    }
};

/// The old file, with only those changes that the new code needs: its dependencies and its source files. It
/// is `after` itself if there were no others.
std::string with_old_harness(std::string_view path, const std::string& before, const std::string& after,
                             const BuildNeeds& needs);

/// Whether a change makes Cargo's build script write among the sources, which are then not those under test.
bool begins_to_write_sources(std::string_view path, std::string_view before, std::string_view after);

// One for each form of file.
std::string old_package_harness(const std::string& before, const std::string& after, const BuildNeeds& needs);
std::string old_runner_sections(const std::string& before, const std::string& after, const BuildNeeds& needs);
std::string old_statements(std::string_view path, const std::string& before, const std::string& after,
                           const BuildNeeds& needs);

} // namespace loops::checks
