#pragma once

// What a sandbox is really like, as `loops-guest inspect` sees it from within.

#include "base/files.h"

namespace loops::sandbox {

struct Inside {
    bool is_root = false;
    bool has_capabilities = false;
    bool can_gain_privileges = false;
    bool can_write = false;       // In its workspace.
    bool reaches_gateway = false; // By its socket.
    std::string way_out;          // Words for what it can reach on the network. "" if that is closed.
    // Each of these is empty if its cgroup does not show it, and zero if there is no cap.
    std::optional<double> memory;
    std::optional<double> cpus;
    std::optional<double> pids;
};

std::string inside_text(const Inside& inside);
/// Throws if the text is not such a report.
Inside read_inside(std::string_view text);

} // namespace loops::sandbox
