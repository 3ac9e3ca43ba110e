#include "sandbox/docker/container.h"

#include "base/ids.h"
#include "base/json.h"
#include "sandbox/service_plan.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::sandbox {
namespace {

/// An engine would refuse some caps that it cannot enforce. `shortcomings_of` tells of them.
Json caps_config(const Limits& limits, const EngineTraits& traits) {
    Json host;
    host["ShmSize"] = limits.memory / 2; // This counts as memory. Browsers crash in the usual 64 MB.
    if (traits.caps_memory) {
        host["Memory"] = limits.memory;
    }
    if (traits.caps_memory && traits.caps_swap) {
        host["MemorySwap"] = limits.memory; // This caps memory and swap together, so there is no swap.
    }
    if (traits.caps_cpus) {
        host["NanoCpus"] = std::llround(limits.cpus * 1e9);
    }
    if (traits.caps_pids) {
        host["PidsLimit"] = limits.pids;
    }
    return host;
}

/// An attempt's containers need the same SELinux level to use one another's sockets.
std::string selinux_level(const std::string& name) {
    const auto hash = std::stoull(stable_hash(name), nullptr, 16);
    return fmt::format("label=level:s0:c{},c{}", hash % 512, 512 + (hash / 512 % 512));
}

void add_mount(Json& host, const Mount& mount, const Folder& own, const EngineTraits& traits) {
    const std::string source = engine_path(traits, mount.source);
    if (!traits.has_selinux) {
        host["Mounts"].push_back({{"Type", "bind"},
                                  {"Source", source},
                                  {"Target", mount.target.string()},
                                  {"ReadOnly", !mount.writable}});
        return;
    }
    // Only Binds can ask for a label. Unlike Mounts, it cannot take a colon, and it makes what is missing.
    if (contains(source + mount.target.string(), ":") || !fs::exists(mount.source)) {
        throw bad_input(fmt::format("{} cannot be mounted, because it is missing or has a colon in its path",
                                    mount.source.string()));
    }
    host["Binds"].push_back(fmt::format("{}:{}:{},{}", source, mount.target.string(),
                                        mount.writable ? "rw" : "ro",
                                        lies_in(mount.source, own.root) ? "Z" : "z"));
}

Json host_config(const Sandbox& sandbox, const ContainerSetup& setup, const Limits& limits,
                 const std::vector<Mount>& mounts) {
    Json host = caps_config(limits, setup.traits);
    host["Init"] = true;
    host["NetworkMode"] = "none";
    host["CapDrop"] = Strings{"ALL"};
    host["SecurityOpt"] = Strings{"no-new-privileges"};
    host["LogConfig"]["Type"] = "none";
    if (!setup.oci_runtime.empty()) {
        host["Runtime"] = setup.oci_runtime;
    }
    if (setup.traits.has_selinux) {
        host["SecurityOpt"].push_back(selinux_level(container_name(setup.home_id, sandbox.attempt)));
    }
    for (const Mount& mount : mounts) {
        add_mount(host, mount, sandbox.folder, setup.traits);
    }
    return host;
}

} // namespace

std::string container_name(const std::string& home_id, const AttemptId& attempt) {
    return fmt::format("loops-{}-{}", home_id, attempt);
}

Json closed_container(const Sandbox& sandbox, const ContainerSetup& setup, const Limits& limits,
                      const std::vector<Mount>& mounts) {
    Json container;
    container["Entrypoint"] = Strings{Places().guest};
    container["StopSignal"] = "SIGTERM";
    container["Healthcheck"]["Test"] = Strings{"NONE"};
    // With the mode `none` alone, the engine spends half of the start on a network that is not there.
    container["NetworkDisabled"] = true;
    container["Labels"] = {
        {home_label, setup.home_id}, {task_label, sandbox.task}, {attempt_label, sandbox.attempt}};
    container["HostConfig"] = host_config(sandbox, setup, limits, mounts);
    return container;
}

void join_services(Json& container, const Sandbox& sandbox, const std::string& home_id, Access access) {
    // The engine makes the volume for the first container that names it.
    Json volume{{"NoCopy", true}};
    volume["Labels"] = {{home_label, home_id}, {attempt_label, sandbox.attempt}};
    volume["DriverConfig"]["Name"] = "local";
    volume["DriverConfig"]["Options"] = {
        {"type", "tmpfs"}, {"device", "tmpfs"}, {"o", "size=1m,mode=1777,nosuid,nodev,noexec"}};
    Json& host = container["HostConfig"];
    host["Mounts"].push_back({{"Type", "volume"},
                              {"Source", container_name(home_id, sandbox.attempt)},
                              {"Target", services_place},
                              {"ReadOnly", access == Access::read_only},
                              {"VolumeOptions", volume}});
    host["Sysctls"]["net.ipv4.ip_unprivileged_port_start"] = "0";
}

std::string container_document(const Sandbox& sandbox, const ContainerSetup& setup, const std::string& image,
                               const std::vector<Mount>& mounts) {
    const Places places;
    const auto [user, user_namespace] = identity_on(setup.traits);
    Json container = closed_container(sandbox, setup, sandbox.limits, mounts);
    container["Image"] = image;
    container["Cmd"] = Strings{"supervise", places.control};
    container["User"] = std::to_string(user.uid) + ':' + std::to_string(user.gid);
    container["HostConfig"]["UsernsMode"] = user_namespace;
    if (user.uid == 0) {
        // Claude Code refuses to skip its questions as root, unless it is told that it is in a sandbox.
        container["Env"] = Strings{"IS_SANDBOX=1"};
    }
    container["WorkingDir"] = places.workspace.string();
    container["Hostname"] = sandbox_host_name;
    if (!sandbox.services.empty()) {
        Strings names;
        std::ranges::transform(sandbox.services, std::back_inserter(names), &Service::name);
        container["Labels"][services_label] = join(names, ",");
        join_services(container, sandbox, setup.home_id, Access::read_only);
    }
    return json_text(container);
}

HttpReply create_container(Engine& engine, const EngineTraits& traits, const std::string& name,
                           const std::string& document, const std::stop_token& stop) {
    HttpRequest request{.method = "POST", .url = "/containers/create?name=" + name, .body = document};
    if (traits.mapping == UserMapping::rootless_podman) {
        // For keep-id it copies the whole image, the first time that one is used.
        request.timeout = 10min;
        request.stop = stop;
    }
    HttpReply reply = engine.send(request);
    // Podman reports a taken name as a fault of its own.
    if (reply.status >= 500 &&
        engine.send({.url = "/containers/" + name + "/json"}).status != http_not_found) {
        reply.status = http_conflict;
    }
    return reply;
}

Json inspect_container(Engine& engine, const std::string& path, const std::string& query) {
    const HttpReply reply = engine.send({.url = path + "/json" + query});
    return reply.status == http_not_found ? Json() : document_of(reply);
}

std::string status_of(const Json& container) {
    const std::string status = text_member(member(container, "State"), "Status");
    return status == "initialized" ? "created" : status; // Podman's word for one whose start was cut short.
}

Bytes layer_size_of(const Json& container) {
    const Json& size = member(container, "SizeRw");
    return size.is_number_unsigned() ? size.get<Bytes>() : 0;
}

void remove_container(Engine& engine, const std::string& path) {
    HttpReply reply = engine.send({.method = "DELETE", .url = path + "?force=1&v=1"});
    if (reply.status == http_conflict) { // An earlier call is still removing it.
        reply = engine.send({.method = "POST", .url = path + "/wait?condition=removed"});
    }
    if (!reply.ok() && reply.status != http_not_found) {
        throw Error("Docker cannot remove the sandbox: " + refusal_of(reply), ErrorKind::unavailable);
    }
}

std::string label_filter(const Variables& labels) {
    Json filter;
    for (const auto& [label, value] : labels) {
        filter["label"].push_back(fmt::format("{}={}", label, value));
    }
    return "filters=" + url_encode(json_text(filter));
}

} // namespace loops::sandbox
