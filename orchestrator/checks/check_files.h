#pragma once

#include "checks/paths.h"
#include "checks/reach.h"

#include <cstdint>

namespace loops::checks {

enum class FileKind : std::uint8_t {
    code,     // It may still hold tests of its own: see checks/inline_tests.h.
    test,     // Also fixtures and expected outputs.
    settings, // Of the runner. Nothing in it is for the code.
    build,    // Both harness and what the code needs: see checks/build_files.h.
};

/// Tells the files that make up one check from the code that it checks. It is made from the tree that holds
/// the old checks, so no later change can talk it out of a file.
class CheckFiles {
public:
    /// `patterns` are the user's `checks`.
    CheckFiles(const std::string& command, const std::string& setup, Strings patterns, ReadFile read);

    [[nodiscard]] FileKind kind_of(const std::string& path) const;
    /// Whether the user names it, or the check compares some output with it.
    [[nodiscard]] bool is_listed(const std::string& path) const;
    [[nodiscard]] const Reach& reach() const { return reach_; }
    /// Whether the command would run this file, which the old tree lacks.
    [[nodiscard]] bool is_awaited(const std::string& path) const;

private:
    [[nodiscard]] bool shadows_a_tool(const std::string& path) const;

    Reach reach_;
    Reach setup_;
    Strings patterns_;
    ReadFile read_;
};

} // namespace loops::checks
