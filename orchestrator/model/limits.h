#pragma once

#include "model/common.h"

namespace loops::inline model {

/// Where a log has lost its middle to `Limits::log`, a line has "[", the number of bytes, and then this.
constexpr const char* log_gap_ending = " bytes left out]";

/// The `sandbox` keys, all filled in.
struct Limits {
    std::string image = "agent-loops/base";
    Bytes memory = 1536 * mib;
    double cpus = 1;
    Bytes disk = 5 * gib;
    Duration timeout = 30min;
    int pids = 1024;
    Duration idle = 15min; // With no output, traffic or file change. Zero for no limit.
    Duration grace = 15s;  // For an agent to exit once it has written its result.
    Bytes log = 10 * mib;  // Of each stream; its head and its tail are kept.
};

/// The `sandbox` keys that a role, a repository or a job names.
struct LimitOverrides {
    std::optional<std::string> image;
    std::optional<Bytes> memory;
    std::optional<double> cpus;
    std::optional<Bytes> disk;
    std::optional<Duration> timeout;
    std::optional<int> pids;
    std::optional<Duration> idle;
    std::optional<Duration> grace;
    std::optional<Bytes> log;
};

/// Sets `value` if `over` has one.
template <typename T, typename U> void lay_over(T& value, const std::optional<U>& over) {
    if (over) {
        value = *over; // NOLINT(bugprone-optional-value-conversion): T need not be an optional.
    }
}

/// `limits`, which is Limits or LimitOverrides, with what `over` names in its place.
template <typename T> T overlaid(T limits, const LimitOverrides& over) {
    lay_over(limits.image, over.image);
    lay_over(limits.memory, over.memory);
    lay_over(limits.cpus, over.cpus);
    lay_over(limits.disk, over.disk);
    lay_over(limits.timeout, over.timeout);
    lay_over(limits.pids, over.pids);
    lay_over(limits.idle, over.idle);
    lay_over(limits.grace, over.grace);
    lay_over(limits.log, over.log);
    return limits;
}

} // namespace loops::inline model
