#pragma once

#include "sandbox/kubernetes/api.h"
#include "sandbox/kubernetes/clock_gap.h"
#include "sandbox/runtime.h"
#include "sandbox/transfer/courier.h"
#include "sandbox/transfer/pod_side.h"

#include <mutex>
#include <thread>

namespace loops::sandbox {

/// One stream to a pod's relay. While it lasts, the sandbox's connections lead to the folder's gateway
/// socket. Its calls throw `unavailable` once the stream has ended, which `stop` also brings about.
class PodSession {
public:
    PodSession(PodApi& api, const std::string& pod, const Folder& folder, const std::stop_token& stop);

    /// For the requests that need no more than their name.
    void tell(PodRequest request);

    ClockReading send(Courier& courier, const Parts& parts);

    struct Standing {
        bool has_ended = false; // Only a hint. The pod's status says for sure.
        Bytes disk_used = 0;
        ClockReading clocks;
    };

    /// Brings the folder up to date. If `whole`, nothing that is there is trusted.
    Standing fetch(Courier& courier, PodRequest request, const Sandbox& sandbox, bool whole);

private:
    PodSession(std::unique_ptr<Wire> wire, std::pair<Fd, Fd> sockets, const Folder& folder,
               const std::stop_token& stop);
    /// Puts the reason why the stream ended in place of the bare fact that it did.
    void explained(const std::function<void()>& talk);

    Line line_;
    std::mutex mutex_;
    std::optional<Error> ending_;
    std::jthread pump_;
    std::stop_callback<std::function<void()>> passed_on_;
};

/// What changes in an attempt's folder while its sandbox runs, and has to follow it to the pod.
Parts live_parts(const Folder& folder);

} // namespace loops::sandbox
