#pragma once

// One sandbox of a trial, looked after as the dispatcher would.

#include "attempts/run.h"

namespace loops::trial {

/// Each of the functions may be empty.
struct SandboxWatch {
    std::function<void()> when_filled;
    std::function<void(const std::string& host)> on_host; // Called on the gateway's threads.
    std::function<void(Duration)> pass_time;              // In place of sleeping between two looks.
    SteadyTime deadline = SteadyTime::max();
};

struct SandboxUse {
    bool has_ended = false; // If not, the deadline or a stop came first, and it is still to be removed.
    Duration took{};
    Bytes peak_disk = 0;
};

/// Starts it behind a gateway of its own, holds it to its disk cap, and waits. Throws if it cannot start.
SandboxUse run_sandbox(attempts::Run& run, const SandboxWatch& watch, const std::stop_token& stop);

/// For a sandbox that has ended.
policy::Evidence collect_evidence(attempts::Run& run);

} // namespace loops::trial
