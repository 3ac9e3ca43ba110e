#pragma once

#include "base/files.h"
#include "base/text.h"

#include <array>
#include <map>

namespace loops::guest {

/// Tells what `setup` did to the workspace from what the command did. Made just before `setup` starts.
class SetupChanges {
public:
    /// By relative path, what shows that a file has changed: inode, mode, size and time.
    using Stamps = std::map<std::string, std::array<std::int64_t, 5>>;

    explicit SetupChanges(fs::path workspace);

    /// Called just before the command starts.
    void end_setup();

    /// The files that `setup` made, changed or removed, and that have been left alone since.
    [[nodiscard]] Strings paths() const;

private:
    fs::path workspace_;
    Stamps before_;
    std::optional<Stamps> between_;
};

} // namespace loops::guest
