#pragma once

// Whom a sandbox runs as, and who owns its files. One rule lies behind it: the daemon can always read and
// remove what a sandbox has written.

#include "sandbox/launch.h"

#include <sys/types.h>

namespace loops::sandbox {

struct User {
    uid_t uid = 0;
    gid_t gid = 0;

    bool operator==(const User&) const = default;
};

/// A user that owns nothing else. Sandboxes run as it where the daemon is root, and in pods.
constexpr User unprivileged_user{65532, 65532};

/// How an engine turns the users in a container into those that the daemon sees.
enum class UserMapping : std::uint8_t {
    none,
    remapped,        // Docker's userns-remap.
    rootless_docker, // Root inside is the engine's owner, and no other user can be.
    rootless_podman,
};

struct Identity {
    User user;                  // As the sandbox sees it.
    std::string user_namespace; // The engine's UsernsMode.
};

/// The identity under which a sandbox's files belong to `daemon`, or to `unprivileged_user` if that is root.
Identity identity_for(UserMapping mapping, User daemon);

User daemon_user();

/// The owner of the files in the folders of a runtime's attempts, where that is not the daemon.
std::optional<uid_t> other_owner(RuntimeKind runtime);

/// Gives the folder's parts to `other_owner`. Nothing may be running in them.
void hand_over(const Folder& folder, RuntimeKind runtime);

/// Does for an ended sandbox what its guest would have done, had it not been killed.
void mend_modes(const Folder& folder);

} // namespace loops::sandbox
