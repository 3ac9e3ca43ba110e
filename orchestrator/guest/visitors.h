#pragma once

#include "guest/children.h"

#include <set>

namespace loops::guest {

/// Starts the shells that people ask for. See sandbox/visits.h.
class Visitors {
public:
    /// Never fails: a shell is no reason to end an attempt.
    void admit(const fs::path& control, const Environment& env, const fs::path& folder);

private:
    std::set<fs::path> admitted_;
};

} // namespace loops::guest
