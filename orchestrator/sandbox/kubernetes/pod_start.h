#pragma once

#include "sandbox/kubernetes/api.h"
#include "sandbox/kubernetes/pod_document.h"

namespace loops::sandbox {

/// Makes the pod, with the right to close its own network if the cluster allows that. Throws if it is
/// refused.
void create_pod(PodApi& api, const Sandbox& sandbox, PodPlan plan);

/// Writes what each service is to be given into the attempt's folder.
void write_service_files(const Sandbox& sandbox, const std::vector<ClusterImage>& images);

struct Patience {
    Duration for_a_node;   // To take the pod.
    Duration for_a_stream; // To get anywhere, once the pod has a node.
};

/// Returns once the pod's network is closed, and it has the attempt's files. Nothing has run in it yet. Safe
/// to repeat. Throws on failure, having removed a pod that is of no more use.
void fill_pod(PodApi& api, const std::string& pod, const Sandbox& sandbox, Patience patience,
              const std::stop_token& stop);

} // namespace loops::sandbox
