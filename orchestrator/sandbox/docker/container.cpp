#include "sandbox/docker/container.h"

#include "base/json.h"
#include "sandbox/service_plan.h"

#include <cmath>
#include <fmt/core.h>

namespace loops::sandbox {
namespace {

Json host_config(const Limits& limits, const std::vector<Mount>& mounts) {
    Json host;
    host["Memory"] = limits.memory;
    host["MemorySwap"] = limits.memory;  // This caps memory and swap together, so there is no swap.
    host["ShmSize"] = limits.memory / 2; // This counts as memory. Browsers crash in the usual 64 MB.
    host["NanoCpus"] = std::llround(limits.cpus * 1e9);
    host["PidsLimit"] = limits.pids;
    host["Init"] = true;
    host["NetworkMode"] = "none";
    host["CapDrop"] = Strings{"ALL"};
    host["SecurityOpt"] = Strings{"no-new-privileges"};
    host["LogConfig"]["Type"] = "none";
    // Mounts is used because, unlike Binds, it takes any character in a path.
    for (const Mount& mount : mounts) {
        host["Mounts"].push_back({{"Type", "bind"},
                                  {"Source", mount.source.string()},
                                  {"Target", mount.target.string()},
                                  {"ReadOnly", !mount.writable}});
    }
    return host;
}

} // namespace

std::string container_name(const std::string& home_id, const AttemptId& attempt) {
    return fmt::format("loops-{}-{}", home_id, attempt);
}

Json closed_container(const Sandbox& sandbox, const std::string& home_id, const Limits& limits,
                      const std::vector<Mount>& mounts) {
    Json container;
    container["Entrypoint"] = Strings{Places().guest};
    container["StopSignal"] = "SIGTERM";
    container["Healthcheck"]["Test"] = Strings{"NONE"};
    // With the mode `none` alone, the engine spends half of the start on a network that is not there.
    container["NetworkDisabled"] = true;
    container["Labels"] = {
        {home_label, home_id}, {task_label, sandbox.task}, {attempt_label, sandbox.attempt}};
    container["HostConfig"] = host_config(limits, mounts);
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

std::string container_document(const Sandbox& sandbox, const std::string& home_id, const std::string& image,
                               const std::vector<Mount>& mounts) {
    const Places places;
    const User user = sandbox_user();
    Json container = closed_container(sandbox, home_id, sandbox.limits, mounts);
    container["Image"] = image;
    container["Cmd"] = Strings{"supervise", places.control};
    container["User"] = std::to_string(user.uid) + ':' + std::to_string(user.gid);
    container["WorkingDir"] = places.workspace.string();
    container["Hostname"] = sandbox_host_name;
    if (!sandbox.services.empty()) {
        Strings names;
        std::ranges::transform(sandbox.services, std::back_inserter(names), &Service::name);
        container["Labels"][services_label] = join(names, ",");
        join_services(container, sandbox, home_id, Access::read_only);
    }
    return json_text(container);
}

Json inspect_container(Engine& engine, const std::string& path, const std::string& query) {
    const HttpReply reply = engine.send({.url = path + "/json" + query});
    return reply.status == http_not_found ? Json() : document_of(reply);
}

std::string status_of(const Json& container) { return text_member(member(container, "State"), "Status"); }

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
