#pragma once

// Files whose conflicts are best settled in a way of their own.

#include <optional>
#include <string>
#include <string_view>

namespace loops::landing {

bool is_changelog(std::string_view path);

/// Merges two versions of a changelog, and keeps both where they add lines at one place. Empty if they meet
/// in any other way.
std::optional<std::string> join_additions(std::string_view ancestor, std::string_view ours,
                                          std::string_view theirs);

/// The command that writes this lockfile from its manifest, or "" if it is not a lockfile.
std::string_view lockfile_command(std::string_view path);

} // namespace loops::landing
