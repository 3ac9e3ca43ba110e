#include "attempts/inside_look.h"

#include "attempts/folders.h"
#include "sandbox/unix_socket.h"

#include <fmt/core.h>
#include <sys/socket.h>

namespace loops::attempts {
namespace {

/// Greets whatever dials the gateway's socket, until the sandbox has ended.
sandbox::Observation attend(sandbox::Runtime& runtime, const sandbox::Sandbox& box, const Fd& gateway) {
    for (const SteadyTime until = steady_time() + box.limits.timeout + 1min; steady_time() < until;) {
        if (const Fd caller = sandbox::accept_from(gateway)) {
            send(caller.get(), "\n", 1, MSG_NOSIGNAL);
        }
        if (auto observed = runtime.observe(box); observed.presence != sandbox::Presence::live) {
            return observed;
        }
        sleep_unless_stopped(20ms, {});
    }
    throw Error("it started, and did not end");
}

} // namespace

sandbox::Inside inspect_sandbox(sandbox::Runtime& runtime, const Home& home, const Limits& limits) {
    const AttemptId id("doctor");
    sandbox::Sandbox box{.attempt = id, .task = id, .folder = folder_of(home, id), .limits = limits};
    box.limits.timeout = 2min;
    const sandbox::Places places = runtime.places(box);
    sandbox::write_launch(
        box.folder,
        {.command = {places.guest, "inspect", places.control}, .limits = box.limits, .places = places});
    const Fd gateway = sandbox::listen_at(box.folder.gateway_socket());
    runtime.start(box, {}).value();
    const sandbox::Observation observed = attend(runtime, box, gateway);
    const auto record = sandbox::read_exit_record(box.folder);
    if (!record) {
        throw Error(fmt::format("it ended with code {}, and left nothing in its folder{}",
                                observed.exit_code.value_or(0),
                                observed.detail.empty() ? "" : ": " + observed.detail));
    }
    if (record->exit_code != 0) {
        throw Error(one_line(record->detail + read_tail(box.folder.stderr_log(), kib), 600));
    }
    return sandbox::read_inside(read_tail(box.folder.stdout_log(), 64 * kib));
}

} // namespace loops::attempts
