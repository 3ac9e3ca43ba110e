#include "trial/trial_sandbox.h"

#include <future>
#include <thread>

namespace loops::trial {
namespace {

Bytes disk_used(const attempts::Run& run) {
    const auto used = run.disk_used();
    return used ? *used : run.folder_size();
}

void note_disk(attempts::Run& run, SandboxUse& use, Bytes used) {
    use.peak_disk = std::max(use.peak_disk, used);
    if (use.peak_disk > run.sandbox.limits.disk) {
        run.attempt.stop = StopCause::disk;
        run.stop();
    }
}

} // namespace

SandboxUse run_sandbox(attempts::Run& run, const SandboxWatch& watch, const std::stop_token& stop) {
    gateway::Gateway gateway(run.home, std::make_shared<const Config>(run.config), nullptr);
    gateway::Grant grant = run.grant();
    grant.on_host = watch.on_host;
    const auto when_filled = [&] {
        gateway.open(grant);
        if (watch.when_filled) {
            watch.when_filled();
        }
    };
    run.start(when_filled, stop).value();
    const SteadyTime began = steady_time();
    SandboxUse use;
    // The disk is measured on another thread, because an engine can take a minute to answer.
    std::future<Bytes> measured;
    for (int round = 1; !use.has_ended && !stop.stop_requested() && steady_time() < watch.deadline; ++round) {
        watch.pass_time ? watch.pass_time(100ms) : std::this_thread::sleep_for(100ms);
        use.has_ended = run.observe().presence != sandbox::Presence::live;
        if (measured.valid() && measured.wait_for(0s) == std::future_status::ready) {
            note_disk(run, use, measured.get());
        }
        if (round % 30 == 0 && !measured.valid()) {
            measured = std::async(std::launch::async, [&] { return disk_used(run); });
        }
    }
    use.took = steady_time() - began;
    gateway.close(run.attempt.id);
    note_disk(run, use, measured.valid() ? std::max(measured.get(), run.folder_size()) : disk_used(run));
    return use;
}

policy::Evidence collect_evidence(attempts::Run& run) {
    run.now = wall_time();
    policy::Evidence evidence = run.collect(run.observe());
    if (run.attempt.stop == StopCause::disk) {
        evidence.end = policy::End::disk;
    }
    return evidence;
}

} // namespace loops::trial
