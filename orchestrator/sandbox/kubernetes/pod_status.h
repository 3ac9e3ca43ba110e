#pragma once

// What a pod's document says has become of it. A missing pod is null.

#include "base/json_fwd.h"

#include <cstdint>
#include <optional>
#include <string>

namespace loops::sandbox {

struct PodProgress {
    enum class Stage : std::uint8_t {
        unplaced,  // No node has room for it.
        unclaimed, // It has a node, which has said nothing of it yet.
        waiting,
        wants_guest,
        running, // Every container has begun.
        unfit,   // Another like it would fail too.
        lost,
    };

    Stage stage = Stage::waiting;
    std::string reason; // For the user.
};

/// For a pod in which nothing has been let run yet.
PodProgress progress_of(const Json& pod);

struct ContainerEnd {
    int exit_code = 0;
    bool out_of_memory = false;
    std::string message;
};

/// Empty unless the container has ended.
std::optional<ContainerEnd> end_of(const Json& pod, const std::string& container);

/// Why the cluster is taking the pod away, or has; "" if it is not.
std::string disruption_of(const Json& pod);

/// Why the pod's files can no longer be fetched; "" if they may be.
std::string loss_of(const Json& pod);

} // namespace loops::sandbox
