#pragma once

// What the runtimes lay out on the host for a sandbox.

#include "sandbox/ownership.h"
#include "sandbox/runtime.h"

namespace loops::sandbox {

/// loops-guest, beside this program or in its libexec folder. Throws if it is not there.
fs::path guest_program();

/// A copy of it in the home, which is kept up to date. It is for engines that cannot mount the original.
fs::path guest_in(const Home& home);

constexpr const char* sandbox_host_name = "sandbox";

struct Mount {
    fs::path source;
    fs::path target;
    bool writable = false;
};

/// Whether `path` is `folder`, or something under it.
bool lies_in(const fs::path& path, const fs::path& folder);

// These take the places of an image's files in /etc.
std::string hosts_text(const Sandbox& sandbox);
std::string passwd_text(User user);
std::string group_text(User user);

/// The /etc/hosts of a sandbox and of its services.
Mount hosts_file(const Sandbox& sandbox);

/// Makes what an isolated sandbox needs beyond its launch, and lists its mounts, parents first.
/// `volumes` are further places to write; they lie in the folder, where they are measured.
std::vector<Mount> lay_out(const Sandbox& sandbox, User user, const fs::path& guest,
                           const Strings& volumes = {});

bool has_started(const Folder& folder);

} // namespace loops::sandbox
