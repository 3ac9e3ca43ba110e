#pragma once

#include "base/files.h"
#include "base/patterns.h"

#include <map>
#include <optional>

namespace loops::sandbox {

/// Tells which of a workspace's files git ignores. It follows links, so it is for the guest alone.
class IgnoredFiles {
public:
    explicit IgnoredFiles(const fs::path& workspace) : workspace_(workspace) {}

    bool has(const std::string& path);

private:
    /// Empty if the folder itself is ignored. `folder` is "" or ends in a slash.
    const std::optional<IgnoreRules>& rules_in(const std::string& folder);

    const fs::path& workspace_;
    std::map<std::string, std::optional<IgnoreRules>> folders_;
};

} // namespace loops::sandbox
