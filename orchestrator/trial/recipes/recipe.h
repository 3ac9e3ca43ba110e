#pragma once

// The usual commands for each kind of project, chosen from its manifest and its lockfile.

#include "trial/survey/hints.h"

namespace loops::trial {

struct Recipe {
    Language language = Language::native;
    std::string manifest; // The file that it rests on.
    Strings tools;        // Commands that put its package manager on the PATH. CI's commands need them too.
    Strings install;
    Strings verifies; // Each would do. The likeliest is first.
    Strings packages; // Debian's, beside the toolchain.
    bool has_tests = true;
};

// Each is empty for a project of another kind.
std::optional<Recipe> python_recipe(const RepoFiles& files);
std::optional<Recipe> node_recipe(const RepoFiles& files);
/// For CMake, Meson, Autotools and make.
std::optional<Recipe> native_recipe(const RepoFiles& files);

/// `make test` or the like, if the Makefile has such a target. Else "".
std::string make_test_command(const RepoFiles& files);

/// One for each language that has tests. They are of the top folder, or if that has none, of those in it.
std::vector<Recipe> recipes_for(const RepoFiles& files);

} // namespace loops::trial
