#pragma once

// Tests that no name gives away: those in oddly named files, and assertions in the midst of the code.

#include "base/text.h"

namespace loops::checks {

/// The lines of a source file that test it, without their indentation. They assert what a call with constant
/// arguments gives, or stand in a part that only runs as a self-test. Its own invariants are not among them.
Strings own_assertions(std::string_view source);

/// `after`, with each of those lines that it has changed or dropped put back where the code around it stands.
std::string with_old_assertions(std::string_view before, std::string_view after);

/// Whether its text or its folder is that of a test, or of a helper for tests.
bool looks_like_a_test(std::string_view path, std::string_view source);

/// Whether `source` imports or includes the file at `path`.
bool imports(std::string_view source, std::string_view path);

} // namespace loops::checks
