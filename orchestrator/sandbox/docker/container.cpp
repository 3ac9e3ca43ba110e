#include "sandbox/docker/container.h"

#include "base/json.h"

#include <cmath>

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

std::string container_document(const Sandbox& sandbox, const std::string& home_id, const std::string& image,
                               const std::vector<Mount>& mounts) {
    const Places places;
    const User user = sandbox_user();
    Json container;
    container["Image"] = image;
    container["Entrypoint"] = Strings{places.guest};
    container["Cmd"] = Strings{"supervise", places.control};
    container["User"] = std::to_string(user.uid) + ':' + std::to_string(user.gid);
    container["WorkingDir"] = places.workspace.string();
    container["Hostname"] = sandbox_host_name;
    container["StopSignal"] = "SIGTERM";
    container["Healthcheck"]["Test"] = Strings{"NONE"};
    // With the mode `none` alone, the engine spends half of the start on a network that is not there.
    container["NetworkDisabled"] = true;
    container["Labels"] = {
        {home_label, home_id}, {task_label, sandbox.task}, {attempt_label, sandbox.attempt}};
    container["HostConfig"] = host_config(sandbox.limits, mounts);
    return json_text(container);
}

} // namespace loops::sandbox
