#pragma once

#include "sandbox/launch.h"
#include "sandbox/transfer/courier.h"
#include "sandbox/transfer/pod_side.h"

#include <atomic>
#include <mutex>

namespace loops::guest {

/// The pod's copy of the attempt's folder, as the daemon's requests see it. Thread-safe.
class PodFiles {
public:
    /// Answers requests until the line ends. Sets `wants_gateway` once the daemon has said go on it.
    void serve(sandbox::Line& line, std::atomic<bool>& wants_gateway);

    const sandbox::Folder folder{sandbox::pod_root};

private:
    void let_begin();
    void give(sandbox::Line& line, sandbox::PodRequest request, const Json& details);
    bool has_ended();

    std::mutex mutex_;
    sandbox::Courier courier_{folder.root / "parcels"};
    bool was_seen_alive_ = false;
    Bytes disk_used_ = 0;
    SteadyTime next_measure_;
};

} // namespace loops::guest
