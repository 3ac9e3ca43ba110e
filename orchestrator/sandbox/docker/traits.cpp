#include "sandbox/docker/traits.h"

#include "base/json.h"
#include "sandbox/docker/container.h"

#include <fmt/core.h>
#include <sys/stat.h>

namespace loops::sandbox {
namespace {

bool has_security_option(const Json& info, std::string_view name) {
    return std::ranges::any_of(member(info, "SecurityOptions"), [&](const Json& option) {
        return has(split(option.get<std::string>(), ','), fmt::format("name={}", name));
    });
}

std::optional<std::vector<Mount>> mounts_of_own_container(Engine& engine) {
    const std::string id = container_in(read_file("/proc/self/mountinfo").value_or(""));
    const Json container = id.empty() ? Json() : inspect_container(engine, "/containers/" + id);
    if (container.is_null()) {
        return std::nullopt;
    }
    std::vector<Mount> mounts;
    for (const Json& mount : member(container, "Mounts")) {
        mounts.push_back({text_member(mount, "Source"), text_member(mount, "Destination")});
    }
    return mounts;
}

void refuse_unfit(const EngineTraits& traits, const Engine& engine, const std::string& oci_runtime) {
    if (traits.is_snap) {
        throw Error("this Docker is the snap, which cannot start a container with no-new-privileges and sees "
                    "only part of the disk; run `sudo snap remove docker` and `sudo apt install docker.io`");
    }
    if (struct stat socket{}; traits.is_rootless() && !traits.own_mounts &&
                              stat(engine.socket().c_str(), &socket) == 0 &&
                              socket.st_uid != daemon_user().uid) {
        throw Error(fmt::format("the rootless engine at {} belongs to user {}, so its containers could not "
                                "write this user's files; run Agent Loops as that user",
                                engine.socket().string(), socket.st_uid));
    }
    if (!oci_runtime.empty() && !has(traits.oci_runtimes, oci_runtime)) {
        throw Error(fmt::format("oci_runtime is \"{}\", and the engine has only {}; add it to the engine's "
                                "runtimes, or remove the setting",
                                one_line(oci_runtime), one_line(join(traits.oci_runtimes, ", "))));
    }
}

} // namespace

EngineTraits traits_in(const Json& info, const Json& podman) {
    EngineTraits traits{.is_snap = text_member(info, "DockerRootDir").starts_with("/var/snap/"),
                        .has_selinux = has_security_option(info, "selinux"),
                        .caps_memory = member(info, "MemoryLimit") == true,
                        .caps_swap = member(info, "SwapLimit") == true,
                        .caps_cpus = member(info, "CpuCfsQuota") == true,
                        .caps_pids = member(info, "PidsLimit") == true};
    // Podman 4.3 has no security option that says so.
    if (member(member(member(podman, "host"), "security"), "rootless") == true) {
        traits.mapping = UserMapping::rootless_podman;
    } else if (has_security_option(info, "rootless")) {
        traits.mapping = UserMapping::rootless_docker;
    } else if (has_security_option(info, "userns")) {
        traits.mapping = UserMapping::remapped;
    }
    if (!podman.is_null()) {
        // In Docker's terms, Podman does not say which controllers have been delegated to its user.
        const Json& controllers = member(member(podman, "host"), "cgroupControllers");
        traits.caps_memory = traits.caps_swap = has(controllers, "memory");
        traits.caps_cpus = has(controllers, "cpu");
        traits.caps_pids = has(controllers, "pids");
        traits.is_podman_on_vfs = text_member(info, "Driver") == "vfs";
    }
    if (text_member(info, "CgroupDriver") == "none") {
        traits.caps_memory = traits.caps_swap = traits.caps_cpus = traits.caps_pids = false;
    }
    for (const auto& runtime : member(info, "Runtimes").items()) {
        traits.oci_runtimes.push_back(runtime.key());
    }
    return traits;
}

std::string container_in(std::string_view mountinfo) {
    // Docker and Podman both mount this file from a folder that is named after the container.
    for (const std::string& line : split(mountinfo, '\n')) {
        if (const Strings fields = split(line, ' '); fields.size() > 4 && fields[4] == "/etc/hostname") {
            for (const std::string& part : split(fields[3], '/')) {
                if (part.size() == 64 && part.find_first_not_of("0123456789abcdef") == std::string::npos) {
                    return part;
                }
            }
        }
    }
    return "";
}

EngineTraits read_traits(Engine& engine, const std::string& oci_runtime) {
    const Json info = document_of(engine.send({.url = "/info"}));
    const std::optional<HttpReply> podman = engine.send_to_podman({.url = "/info"});
    EngineTraits traits = traits_in(info, podman ? document_of(*podman) : Json());
    traits.own_mounts = mounts_of_own_container(engine);
    refuse_unfit(traits, engine, oci_runtime);
    return traits;
}

Shortcomings shortcomings_of(const EngineTraits& traits) {
    const char* delegate = "A rootless engine needs cgroup v2, and the line `Delegate=cpu memory pids` under "
                           "[Service] in /etc/systemd/system/user@.service.d/delegate.conf. Then reboot.";
    const char* enable = "Add `cgroup_enable=memory` to the kernel's command line, and reboot.";
    const char* other_kernel = "Use a kernel that has it.";
    Shortcomings found;
    for (const auto& [holds, promise, key, controller, cure] :
         {std::tuple{traits.caps_memory, Promise::memory, "memory", "memory", enable},
          {traits.caps_cpus, Promise::cpus, "cpus", "cpu", other_kernel},
          {traits.caps_pids, Promise::pids, "pids", "pids", other_kernel}}) {
        if (!holds) {
            found.push_back(
                {{promise},
                 fmt::format("sandbox.{} is not enforced, because the engine has no {} cgroup. {}", key,
                             controller, traits.is_rootless() ? delegate : cure)});
        }
    }
    if (traits.is_podman_on_vfs) {
        found.push_back({.text =
                             "Podman stores images with vfs, so it copies a whole image for each sandbox. "
                             "Make it use overlay; see docs/engines.md."});
    }
    if (identity_on(traits).user.uid == 0) {
        found.push_back({{Promise::not_root}}); // On the machine, that is the daemon's user.
    }
    return found;
}

fs::path engine_path(const EngineTraits& traits, const fs::path& path) {
    if (!traits.own_mounts) {
        return path;
    }
    const fs::path real = fs::weakly_canonical(path);
    const Mount* deepest = nullptr;
    for (const Mount& mount : *traits.own_mounts) {
        if (!mount.source.empty() && lies_in(real, mount.target) &&
            (deepest == nullptr || lies_in(mount.target, deepest->target))) {
            deepest = &mount;
        }
    }
    if (deepest == nullptr) {
        throw Error(fmt::format("{} is only in the daemon's own container, so the engine cannot give it to a "
                                "sandbox; keep it on a volume",
                                path.string()));
    }
    return real == deepest->target ? deepest->source
                                   : deepest->source / real.lexically_relative(deepest->target);
}

} // namespace loops::sandbox
