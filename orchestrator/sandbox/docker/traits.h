#pragma once

// What sets one engine apart from another.

#include "sandbox/docker/engine.h"
#include "sandbox/mounts.h"

namespace loops::sandbox {

struct EngineTraits {
    UserMapping mapping = UserMapping::none;
    bool is_snap = false;
    bool has_selinux = false;
    bool is_podman_on_vfs = false;
    bool caps_memory = true;
    bool caps_swap = true;
    bool caps_cpus = true;
    bool caps_pids = true;
    Strings oci_runtimes;
    /// If the daemon runs in one of this engine's containers: what that has mounted.
    std::optional<std::vector<Mount>> own_mounts;

    [[nodiscard]] bool is_rootless() const {
        return one_of(mapping, UserMapping::rootless_docker, UserMapping::rootless_podman);
    }
};

/// From the reply to /info. `podman` is the reply to Podman's own call of that name, or null.
EngineTraits traits_in(const Json& info, const Json& podman);

/// The id of the container whose /proc/self/mountinfo this is, or "".
std::string container_in(std::string_view mountinfo);

/// Asks the engine. Throws, with the cause and the cure, if it could not run this daemon's sandboxes.
EngineTraits read_traits(Engine& engine, const std::string& oci_runtime);

Shortcomings shortcomings_of(const EngineTraits& traits);

/// Containers beside the daemon's own share its mapping, whatever that is.
inline Identity identity_on(const EngineTraits& traits) {
    return identity_for(traits.own_mounts ? UserMapping::none : traits.mapping, daemon_user());
}

/// Where the engine finds what the daemon calls `path`. Throws if it cannot reach it.
fs::path engine_path(const EngineTraits& traits, const fs::path& path);

} // namespace loops::sandbox
