#pragma once

// The verbs of loops-guest that only a pod uses. See sandbox/transfer/pod_side.h.

#include "base/files.h"

namespace loops::guest {

/// `loops-guest prepare-pod CHECKSUM LAYOUT`: a copy that has just arrived checks itself, makes the folders
/// and files that the other containers mount, and takes its place among them.
void prepare_pod(const std::string& checksum, const std::string& layout);

/// `loops-guest close-network`: removes the pod's interfaces if it may, and fails unless the network is then
/// seen to be closed.
void close_network();

/// `loops-guest hold`: keeps the pod's files, and serves the daemon, until the pod is deleted.
[[noreturn]] void hold_pod();

/// `loops-guest relay`: joins stdin and stdout to `hold_pod`.
void relay_to_holder();

/// `loops-guest pod-sandbox CONTROL`: `supervise`, once the files have come.
int supervise_in_pod(const fs::path& control);

/// `loops-guest pod-service`: `keep_service`, once its plan has come.
void keep_service_in_pod();

} // namespace loops::guest
