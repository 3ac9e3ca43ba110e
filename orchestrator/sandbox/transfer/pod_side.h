#pragma once

// What the daemon and loops-guest agree on about a pod.
//
// The attempt's folder exists twice: on the daemon's disk, and in a volume of the pod. The container `relay`
// holds the pod's copy. The daemon runs `loops-guest relay` in it through the API server, and that one stream
// carries its requests, the parcels that keep the copies alike, the gateway's connections and a shell's
// pipes.

#include "base/enums.h"

#include <cstdint>

namespace loops::sandbox {

/// The volume, where the containers `prepare` and `relay` have it.
constexpr const char* pod_root = "/loops/pod";
/// A service's container has its own part of the volume here.
constexpr const char* pod_service_place = "/loops/service";
constexpr const char* pod_service_file = "service.json";

// The relay makes these in control/.
constexpr const char* go_file = "go"; // The supervisor locks it for as long as it lives.
constexpr const char* stop_file = "stop";

/// The node's address, which the cluster puts in each container that checks the network.
constexpr const char* node_address_variable = "LOOPS_NODE_ADDRESS";

enum class PodRequest : std::uint8_t {
    take, // Parcels follow.
    go,   // Lets the sandbox begin, if it has not yet, and leads the gateway's socket to this stream.
    stop,
    // Each of the rest is answered with parcels, and then with how the sandbox stands.
    news,       // Its logs and notes.
    checkpoint, // Its files too, but not its result.
    finish,     // All of it, once it has ended.
};
constexpr auto enum_names(PodRequest) { return names("take", "go", "stop", "news", "checkpoint", "finish"); }

} // namespace loops::sandbox
