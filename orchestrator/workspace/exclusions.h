#pragma once

// What stays out of commits. These only decide; each gives the reason in words, or nothing.

#include "base/text.h"

#include <optional>

namespace loops::workspace {

/// For a folder with no tracked file in it. `children` are the names that it holds.
std::optional<std::string> folder_exclusion(std::string_view name, const Strings& children);

/// For a new or changed file under a `filter` other than LFS. It cannot be run here, so only content
/// that is visibly its output already may go out.
std::optional<std::string> filter_exclusion(const std::string& filter, std::string_view content);

/// For a new or changed file. What the tip's version `before` already holds is no new leak.
std::optional<std::string> content_exclusion(std::string_view content, std::string_view before,
                                             const Strings& secrets);

} // namespace loops::workspace
