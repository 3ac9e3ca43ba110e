#pragma once

// What the runtimes lay out on the host for a sandbox.

#include "sandbox/runtime.h"

#include <sys/types.h>

namespace loops::sandbox {

/// loops-guest, beside this program or in its libexec folder. Throws if it is not there.
fs::path guest_program();

struct User {
    uid_t uid;
    gid_t gid;
};

/// The daemon's own, or under root one that owns nothing else.
User sandbox_user();

/// The user and group that a runtime's sandboxes run as, where that is not the daemon's own.
std::optional<uid_t> other_owner(RuntimeKind runtime);

constexpr const char* sandbox_host_name = "sandbox";

struct Mount {
    fs::path source;
    fs::path target;
    bool writable = false;
};

/// The /etc/hosts of a sandbox and of its services.
Mount hosts_file(const Sandbox& sandbox);

/// Makes what an isolated sandbox needs beyond its launch, and lists its mounts, parents first.
/// `volumes` are further places to write; they lie in the folder, where they are measured.
std::vector<Mount> lay_out(const Sandbox& sandbox, const Strings& volumes = {});

/// Gives the folder's parts to `sandbox_user`. Nothing may be running in them.
void hand_over(const Folder& folder);

bool has_started(const Folder& folder);

/// Does for an ended sandbox what its guest would have done, had it not been killed.
void mend_modes(const Folder& folder);

} // namespace loops::sandbox
