#include "upkeep/sandbox_findings.h"

#include "attempts/folders.h"
#include "sandbox/unix_socket.h"
#include "trial/trial_home.h"

#include <cmath>
#include <fmt/core.h>
#include <sys/socket.h>

namespace loops::upkeep {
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

struct SeenCap {
    sandbox::Promise promise;
    const char* key;
    std::optional<double> seen;
    double wanted;
    std::string words;
};

} // namespace

sandbox::Inside inspect_sandbox(RuntimeKind kind, const Home& home, const Settings& settings,
                                const Limits& limits) {
    Settings own = settings;
    own.runtime = kind;
    const trial::TrialHome place(home, own);
    const AttemptId id("doctor");
    sandbox::Sandbox box{
        .attempt = id, .task = id, .folder = attempts::folder_of(place.home(), id), .limits = limits};
    box.limits.timeout = 2min;
    const auto runtime = sandbox::make_runtime(kind, place.home(), own);
    const sandbox::Places places = runtime->places(box);
    sandbox::write_launch(
        box.folder,
        {.command = {places.guest, "inspect", places.control}, .limits = box.limits, .places = places});
    const Fd gateway = sandbox::listen_at(box.folder.gateway_socket());
    runtime->start(box, {}).value();
    const sandbox::Observation observed = attend(*runtime, box, gateway);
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

Findings sandbox_findings(const sandbox::Inside& inside, RuntimeKind kind, const Limits& limits,
                          const sandbox::Shortcomings& known) {
    using sandbox::Promise;
    Findings found;
    Strings holding;
    const auto is_promised = [&](Promise promise) {
        return std::ranges::none_of(known, [&](const auto& each) { return has(each.broken, promise); });
    };
    const auto require = [&](bool holds, const std::string& well, const std::string& ill, const char* mend) {
        if (holds) {
            holding.push_back(well);
        } else {
            found.push_back(
                {Severity::critical, "sandbox", fmt::format("on {}, {}", name_of(kind), ill), mend});
        }
    };
    require(inside.can_write, "a workspace", "a sandbox cannot write its workspace", "see docs/engines.md");
    require(inside.reaches_gateway, "the gateway", "a sandbox cannot use the gateway's socket",
            "SELinux and gVisor must each be told to allow it; see docs/engines.md");
    if (is_promised(Promise::isolation)) {
        const bool is_plain = !inside.is_root || !is_promised(Promise::not_root);
        require(is_plain && !inside.has_capabilities && !inside.can_gain_privileges, "no privileges",
                "a sandbox is root, or has privileges, or can gain them", "undo whatever adds them");
        require(inside.way_out.empty(), "a closed network",
                "a sandbox's network is open: it has " + one_line(inside.way_out), "see docs/engines.md");
    }
    for (const SeenCap& cap :
         {SeenCap{Promise::memory, "memory", inside.memory, static_cast<double>(limits.memory),
                  size_text(limits.memory) + " of memory"},
          SeenCap{Promise::cpus, "cpus", inside.cpus, limits.cpus, fmt::format("{} CPU", limits.cpus)},
          SeenCap{Promise::pids, "pids", inside.pids, static_cast<double>(limits.pids),
                  fmt::format("{} processes", limits.pids)}}) {
        if (!is_promised(cap.promise)) {
            continue;
        }
        if (cap.seen) {
            // The kernel rounds each of them.
            require(std::abs(*cap.seen / cap.wanted - 1) < 0.02, cap.words,
                    fmt::format("sandbox.{} is accepted and not enforced", cap.key), "see docs/engines.md");
        } else {
            found.push_back({Severity::warning, "sandbox",
                             fmt::format("a sandbox does not show whether sandbox.{} holds", cap.key),
                             "gVisor and Kata hide it; with any other runtime, see docs/engines.md"});
        }
    }
    if (worst_of(found) != Severity::critical) {
        found.push_back({Severity::ok, "sandbox",
                         fmt::format("one ran on {}, with {}", name_of(kind), join(holding, ", "))});
    }
    return found;
}

} // namespace loops::upkeep
