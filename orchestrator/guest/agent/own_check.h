#pragma once

#include "guest/agent/assignment.h"
#include "sandbox/by_products.h"

namespace loops::guest::agent {

/// Keeps what the agent's own runs of `verify` write apart from its work. Made before its first turn.
class OwnCheck {
public:
    explicit OwnCheck(const Assignment& given);

    /// Copies the files that the agent has changed, since the check may rewrite them.
    void begin();
    void end();

    /// True if `end` failed. Any further edit would then pass for the check's.
    [[nodiscard]] bool is_unfinished() const { return running_; }

private:
    const Assignment& given_;
    sandbox::Stamps at_start_;
    bool running_ = false;
};

} // namespace loops::guest::agent
