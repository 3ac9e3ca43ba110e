#include "checks/paths.h"
#include "checks/shell_text.h"
#include "formats/names.h"
#include "trial/recipes/recipe.h"

namespace loops::trial {
namespace {

/// Turns on the project's own switch for its tests, such as FOO_BUILD_TESTS, but none for special ones.
std::string cmake_test_switches(const std::string& text) {
    std::string switches;
    const Strings words = checks::words_in_line(text, "()");
    for (std::size_t at = 1; at < words.size(); ++at) {
        const std::string& name = words[at];
        const Strings parts = checks::words_in_name(name);
        if (one_of(lower(words[at - 1]), "option", "cmake_dependent_option") &&
            formats::variable_name(name) && !parts.empty() &&
            one_of(parts.back(), "test", "tests", "testing", "unittests") &&
            !checks::has_word(name, {"no", "disable", "skip", "without", "fuzz", "cuda", "system", "external",
                                     "performance", "perf", "long", "slow", "install", "use", "only"}) &&
            !contains(switches, "-D" + name + '=')) {
            switches += " -D" + name + "=ON";
        }
    }
    return switches;
}

} // namespace

std::string make_test_command(const RepoFiles& files) {
    Strings targets;
    const std::string makefile = files.text(files.first_of({"GNUmakefile", "makefile", "Makefile"}));
    for (const std::string& line : checks::logical_lines(makefile)) {
        std::ranges::move(checks::rule_targets(line), std::back_inserter(targets));
    }
    for (const std::string name : {"test", "tests", "check", "unittest", "test-unit"}) {
        if (has(targets, name)) {
            return "make " + name;
        }
    }
    return "";
}

std::optional<Recipe> native_recipe(const RepoFiles& files) {
    Recipe recipe{.manifest = files.first_of({"CMakeLists.txt", "meson.build", "configure.ac", "GNUmakefile",
                                              "makefile", "Makefile"}),
                  .has_tests = files.has_tests({"c", "cc", "cpp", "cxx"})};
    // The build is in the home, which a snapshot keeps and no commit takes.
    if (recipe.manifest == "CMakeLists.txt") {
        recipe.packages = {"cmake"};
        recipe.install = {"cmake -S . -B ~/build" + cmake_test_switches(files.text(recipe.manifest))};
        recipe.verifies = {
            "cmake --build ~/build\nctest --test-dir ~/build --output-on-failure --no-tests=error"};
    } else if (recipe.manifest == "meson.build") {
        recipe.packages = {"meson"};
        recipe.install = {"test -f ~/build/build.ninja || meson setup ~/build"};
        // The gate reads the counts from a JUnit report, which it looks for in the workspace.
        recipe.verifies = {
            "meson test -C ~/build --print-errorlogs\ncp ~/build/meson-logs/testlog.junit.xml ."};
    } else if (recipe.manifest == "configure.ac") {
        recipe.packages = {"autoconf", "automake", "libtool"};
        recipe.install = {"test -f Makefile || { autoreconf --install && ./configure; }"};
        recipe.verifies = {"make check"};
    } else if (const std::string command = make_test_command(files); !command.empty()) {
        recipe.verifies = {command};
    } else {
        return std::nullopt;
    }
    if (std::ranges::any_of(files.paths(), [](const std::string& path) {
            return one_of(checks::extension_of(path), "c", "cc", "cpp", "cxx");
        })) {
        recipe.packages.insert(recipe.packages.end(), {"build-essential", "pkg-config"});
    }
    return recipe;
}

} // namespace loops::trial
