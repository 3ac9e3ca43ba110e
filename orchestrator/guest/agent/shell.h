#pragma once

#include "base/files.h"

#include <functional>

namespace loops::guest::agent {

struct ShellCommand {
    std::string script;

    fs::path folder;
    Duration timeout{};
    std::size_t text_limit = 0;
    Bytes flood = 64 * mib;            // More output than this stops the command, before it fills the disk.
    std::function<void()> each_minute; // Called on another thread while the command runs.
};

struct ShellOutcome {
    bool succeeded = false;
    std::string report; // Both streams, cut to their head and tail, and how it ended if not well.
};

/// Runs a script with stdin closed. What it starts in the background runs on, and is not waited for.
ShellOutcome run_shell(const ShellCommand& command);

} // namespace loops::guest::agent
