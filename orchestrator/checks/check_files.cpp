#include "checks/check_files.h"

#include "base/enums.h"

namespace loops::checks {

CheckFiles::CheckFiles(const std::string& command, const std::string& setup, Strings patterns, ReadFile read)
    : reach_(reach_of(command, read)), setup_(reach_of_setup(setup, read)), patterns_(std::move(patterns)),
      read_(std::move(read)) {}

FileKind CheckFiles::kind_of(const std::string& path) const {
    const bool is_listed =
        reach_.compared.contains(path) ||
        std::ranges::any_of(patterns_, [&](const auto& pattern) { return path_matches(pattern, path); });
    if (!reach_.runs_code) {
        return is_listed ? FileKind::test : FileKind::code;
    }
    if (is_settings_path(path) || shadows_a_tool(path)) {
        return FileKind::settings;
    }
    if (is_build_path(path)) {
        return FileKind::build;
    }
    if (is_listed || is_test_path(path)) {
        return FileKind::test;
    }
    return reach_.scripts.contains(path) || setup_.scripts.contains(path) ? FileKind::build : FileKind::code;
}

bool CheckFiles::is_awaited(const std::string& path) const { return reach_.missing.contains(path); }

/// Python, Node and compilers look in the project before they look in their own libraries.
bool CheckFiles::shadows_a_tool(const std::string& path) const {
    const std::string_view top = stem_of(path.substr(0, path.find('/')));
    const bool is_python =
        extension_of(path) == "py" && one_of(top, "unittest", "pytest", "_pytest", "doctest");
    return (is_python || one_of(file_name(path), "assert.h", "cassert")) && !read_(path);
}

} // namespace loops::checks
