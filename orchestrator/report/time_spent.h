#pragma once

#include "model/attempt.h"

namespace loops::report {

/// Where a card's time went. Sandboxes run side by side, so the parts can add up to more than `total`.
struct TimeSpent {
    Duration total{};
    Duration waiting{}; // None of its sandboxes ran.
    Duration setup{};
    Duration agent{};
    Duration checks{};
    int sandboxes = 0;
    int warm_sandboxes = 0;

    [[nodiscard]] std::string text() const;
};

/// From a card's creation until `end`, at which any attempt that is still live is cut off.
TimeSpent time_spent(Time created, Time end, const std::vector<Attempt>& attempts);

} // namespace loops::report
