#include "checks/paths.h"

#include "base/enums.h"

#include <cctype>

namespace loops::checks {
namespace {

constexpr auto source_extensions =
    names("c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm", "s", "go", "rs", "py", "pyx", "js", "mjs",
          "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "java", "kt", "scala", "groovy", "cs",
          "fs", "rb", "php", "pl", "pm", "t", "lua", "sh", "bash", "zsh", "bats", "swift", "dart", "ex",
          "exs", "erl", "hs", "ml", "clj", "zig", "nim", "jl", "r", "tcl", "awk");

constexpr auto test_folders = names("test", "tests", "spec", "specs", "t", "e2e", "testdata", "testsuite",
                                    "unittest", "unittests", "__tests__", "__mocks__", "__snapshots__",
                                    "__fixtures__", "snapshots", "fixtures", "golden", "expected", "cypress");

constexpr auto settings_patterns =
    names("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "noxfile.py",
          ".coveragerc", "sitecustomize.py", "usercustomize.py", "jest.config.*", "jest.setup.*",
          "vitest.config.*", "vitest.setup.*", "vitest.workspace.*", "setupTests.*", ".mocharc*",
          "karma.conf.*", "playwright.config.*", "ava.config.*", ".taprc", ".nycrc*", ".c8rc*", ".npmrc",
          ".yarnrc*", "**/node_modules/.bin/", "**/.cargo/config*", "nextest.toml", ".rspec*", "phpunit.xml*",
          "CTestCustom.*", "CTestTestfile.cmake", ".proverc", ".mvn/", "junit-platform.properties", ".flake8",
          "ruff.toml", ".ruff.toml", "mypy.ini", ".mypy.ini", ".pylintrc", ".eslintrc*", "eslint.config.*",
          ".eslintignore", ".golangci.*", ".clang-tidy", "clippy.toml", ".shellcheckrc", ".rubocop.yml");

constexpr auto build_names = names(
    "package.json", "pyproject.toml", "setup.cfg", "tox.ini", "Cargo.toml", "CMakePresets.json", "pom.xml",
    "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts", "gradle.properties",
    "Rakefile", "justfile", "Justfile", "Taskfile.yml", "Taskfile.yaml", "BUILD", "BUILD.bazel");

bool is_lower(char letter) { return std::islower(static_cast<unsigned char>(letter)) != 0; }
bool is_upper(char letter) { return std::isupper(static_cast<unsigned char>(letter)) != 0; }

bool is_in_test_folder(std::string_view path) {
    const Strings folders = split(folder_name(path), '/');
    return std::ranges::any_of(folders, [&](const std::string& folder) {
        const Strings words = words_in_name(folder);
        // Names of one letter, and `spec`, mean other things inside a source tree.
        const bool is_vague = one_of(folder, "t", "spec", "specs") && folder != folders.front();
        return (has(test_folders, lower(folder)) && !is_vague) ||
               (!words.empty() && (one_of(words.front(), "test", "tests") || words.back() == "tests"));
    });
}

} // namespace

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view folder_name(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

std::string_view stem_of(std::string_view path) {
    const std::string_view name = file_name(path);
    return name.substr(0, name.find('.', 1));
}

std::string_view extension_of(std::string_view path) {
    const std::string_view name = file_name(path);
    const auto dot = name.rfind('.');
    return dot == std::string_view::npos ? "" : name.substr(dot + 1);
}

Strings words_in_name(std::string_view name) {
    Strings words(1);
    for (std::size_t i = 0; i < name.size(); ++i) {
        const bool is_letter = is_lower(name[i]) || is_upper(name[i]);
        if (!is_letter || (i > 0 && is_upper(name[i]) && is_lower(name[i - 1]))) {
            words.emplace_back();
        }
        words.back() += is_letter ? lower(name.substr(i, 1)) : "";
    }
    std::erase(words, "");
    return words;
}

bool has_word(std::string_view name, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words_in_name(name),
                               [&](const std::string& word) { return has(words, word); });
}

bool is_source(std::string_view path) { return has(source_extensions, lower(extension_of(path))); }

bool is_prose(std::string_view path) {
    return one_of(lower(extension_of(path)), "md", "markdown", "rst", "adoc", "gitignore", "mailmap") ||
           path.starts_with(".github/") || path.starts_with("docs/") || path.starts_with("doc/") ||
           (!is_source(path) &&
            has_word(stem_of(path), {"readme", "license", "licence", "copying", "changelog", "changes",
                                     "authors", "news", "notice"}));
}

bool is_expected_output(std::string_view path) {
    const bool is_in_such_a_folder = has_word(folder_name(path), {"expected", "golden"});
    return !is_source(path) && (is_in_such_a_folder || has_word(file_name(path), {"expected", "golden"}) ||
                                one_of(extension_of(path), "snap", "exp", "ok", "want"));
}

bool is_test_path(std::string_view path) {
    if (is_in_test_folder(path) || is_expected_output(path)) {
        return true;
    }
    const std::string_view name = file_name(path);
    return !is_prose(path) &&
           (has_word(name, {"test", "tests", "selftest", "unittest", "unittests", "runtests", "testutil",
                            "testutils", "testlib", "testhelper", "testhelpers", "testcases", "testdata",
                            "fixture", "fixtures", "bats"}) ||
            contains_any(name, {".spec.", "_spec."}));
}

bool is_settings_path(std::string_view path) {
    return (file_name(path) == "__init__.py" && is_in_test_folder(path)) ||
           std::ranges::any_of(settings_patterns,
                               [&](std::string_view pattern) { return path_matches(pattern, path); });
}

bool is_makefile(std::string_view path) {
    return one_of(file_name(path), "Makefile", "makefile", "GNUmakefile", "Makefile.am", "Makefile.in") ||
           one_of(extension_of(path), "mk", "mak");
}

bool is_build_path(std::string_view path) {
    const std::string_view name = file_name(path);
    if (is_makefile(path) || one_of(name, "CMakeLists.txt", "meson.build") || extension_of(path) == "cmake") {
        return true;
    }
    return (has(build_names, name) || name.starts_with("vite.config.")) && !is_in_test_folder(path);
}

} // namespace loops::checks
