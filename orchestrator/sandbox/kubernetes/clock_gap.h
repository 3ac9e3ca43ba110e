#pragma once

// Builds and test reports go by the times of files, and a pod's files get theirs from two clocks. So the side
// that is given files waits until its own clock has passed the giver's, and no later change looks older.

#include "base/clock.h"

namespace loops::sandbox {

/// A node's clock was read at some moment between two readings of this machine's.
struct ClockReading {
    Time asked;
    Time node;
    Time answered;
};

/// Throws if the clocks are too far apart for waiting to mend it.
void require_clocks_in_step(const ClockReading& reading);

/// From the answer, until the node's clock has passed the time of each file that was here before.
Duration wait_for_node(const ClockReading& reading);
/// The same for this machine's clock, and the node's files.
Duration wait_for_daemon(const ClockReading& reading);

} // namespace loops::sandbox
