#include "sandbox/docker/container.h"

#include "base/json.h"

#include <cmath>

namespace loops::sandbox {
namespace {

Json host_config(const Limits& limits, const std::vector<Mount>& mounts) {
    Json host;
    host["Memory"] = limits.memory;
    host["MemorySwap"] = limits.memory;  // The sum of both, so no swap.
    host["ShmSize"] = limits.memory / 2; // It counts as memory. Browsers crash in the usual 64 MB.
    host["NanoCpus"] = std::llround(limits.cpus * 1e9);
    host["PidsLimit"] = limits.pids;
    host["Init"] = true;
    host["NetworkMode"] = "none";
    host["CapDrop"] = Strings{"ALL"};
    host["SecurityOpt"] = Strings{"no-new-privileges"};
    host["LogConfig"]["Type"] = "none";
    // Unlike Binds, these take any character in a path.
    for (const Mount& mount : mounts) {
        Json& entry = host["Mounts"].emplace_back();
        entry["Type"] = "bind";
        entry["Source"] = mount.source.string();
        entry["Target"] = mount.target.string();
        entry["ReadOnly"] = !mount.writable;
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
    container["Labels"][home_label] = home_id;
    container["Labels"][task_label] = sandbox.task;
    container["Labels"][attempt_label] = sandbox.attempt;
    container["HostConfig"] = host_config(sandbox.limits, mounts);
    return json_text(container);
}

} // namespace loops::sandbox
