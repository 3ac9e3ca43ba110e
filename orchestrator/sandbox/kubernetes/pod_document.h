#pragma once

// An attempt as a pod. Its containers, in order:
//
//   prepare        waits until the daemon has sent loops-guest, which makes what the others mount
//   close-network  closes the pod's network, or sees that a policy has
//   sandbox        runs the supervisor, under the attempt's caps
//   relay          holds the files, out of the agent's reach and of its memory cap
//   service-N      runs one service

#include "base/json_fwd.h"
#include "sandbox/images/cluster_images.h"
#include "sandbox/runtime.h"

namespace loops::sandbox {

constexpr const char* prepare_container = "prepare";
constexpr const char* closing_container = "close-network";
constexpr const char* sandbox_container = "sandbox";
constexpr const char* relay_container = "relay";
std::string service_container(std::size_t index);

/// On a pod: the ids of its images as `Observation::image` has them, and its services' names and caps.
constexpr const char* images_annotation = "agent-loops.images";
constexpr const char* services_annotation = "agent-loops.services";

/// Who is to close the pod's network.
enum class Closing : std::uint8_t { by_itself, by_policy };

struct PodPlan {
    std::string home_id;
    Cluster cluster;
    std::string runtime_class;
    ClusterImage image;
    std::vector<ClusterImage> service_images;
    Closing closing = Closing::by_itself;
};

/// Throws `bad_input` if the sandbox cannot be a pod.
Json pod_document(const Sandbox& sandbox, const PodPlan& plan);

/// The argument of `loops-guest prepare-pod`.
std::string pod_layout(const Sandbox& sandbox);

/// Where a service's file is, in the attempt's folder and in the pod's volume.
std::string service_file_path(const std::string& service, std::size_t index);

} // namespace loops::sandbox
