#pragma once

// Finds out which branches merge well together, given a way to try a list of them.

#include "model/common.h"

#include <functional>

namespace loops::together {

enum class Clash : std::uint8_t { none, conflict, red };
constexpr auto enum_names(Clash) { return names("none", "conflict", "red"); }

/// What came of merging some branches onto the base and running the checks.
struct Tried {
    Clash clash = Clash::none;
    std::string detail; // The paths that conflict, or how a check failed.
};

/// A branch that does not go with the others.
struct LeftBehind {
    JobId job;
    std::vector<JobId> with; // One job if that is enough for the clash, and none if the base is.
    Tried tried;
};

struct MergeOrder {
    std::vector<JobId> green; // The base is green after each of these merges.
    std::vector<LeftBehind> left;
};

/// Takes the jobs in the given order, and keeps each that goes with those before it. No list is tried twice.
MergeOrder find_merge_order(const std::vector<JobId>& jobs,
                            const std::function<Tried(const std::vector<JobId>&)>& attempt);

} // namespace loops::together
