#pragma once

// What a file's name says of it, in any project.

#include "base/text.h"

namespace loops::checks {

std::string_view file_name(std::string_view path);
/// With its slash, or "" at the top.
std::string_view folder_name(std::string_view path);
/// The name up to its first dot.
std::string_view stem_of(std::string_view path);
/// Without the dot.
std::string_view extension_of(std::string_view path);

/// In lower case, split at punctuation and at capitals: "runHTTP_test.go" gives run, http, test and go.
Strings words_in_name(std::string_view name);
bool has_word(std::string_view name, std::initializer_list<std::string_view> words);

/// Text in a programming language.
bool is_source(std::string_view path);
/// Documents, licences and the like, which no test is expected to notice.
bool is_prose(std::string_view path);

/// A test, or a test's helper, fixture or expected output.
bool is_test_path(std::string_view path);
bool is_expected_output(std::string_view path);
/// Settings of a runner or a linter, and hooks that a runner loads by itself.
bool is_settings_path(std::string_view path);
/// A file that mixes the harness with what the code needs to be built.
bool is_build_path(std::string_view path);
bool is_makefile(std::string_view path);

} // namespace loops::checks
