#include "attempts/run.h"

#include "attempts/collect.h"
#include "attempts/handover.h"
#include "attempts/prepare.h"
#include "attempts/services.h"
#include "sandbox/reboots.h"

namespace loops::attempts {

gateway::Grant Run::grant() const {
    // A stream that stalls is given up before the sandbox is, so that it can be told from an agent that
    // hangs.
    const Limits& limits = sandbox.limits;
    const Duration longest_silence =
        limits.idle == 0s ? limits.timeout : std::min(limits.idle, limits.timeout);
    return {.payer = {job.id, task.id, attempt.id, attempt.role},
            .token = attempt.token,
            .socket = sandbox.folder.gateway_socket(),
            .model = attempt.model,
            .patience = longest_silence * 2 / 3};
}

Result<void> Run::start(const std::function<void()>& when_filled, const std::stop_token& stop) {
    if (sandbox::has_launch(sandbox.folder) && has_crossed_reboot(sandbox.folder)) {
        return {}; // It may have run already, and its files may be damaged. It is collected as interrupted.
    }
    if (auto added = unless_damaged([&] { add_services(*this); }); !added) {
        return added;
    }
    clear_folder(*this);
    const auto fill = [&] {
        auto prepared = unless_damaged([&] { prepare(*this, *runtime); });
        if (prepared) {
            when_filled();
        }
        return prepared;
    };
    return runtime->fill_and_start(sandbox, fill, stop);
}

bool Run::has_folder() const { return fs::exists(sandbox.folder.control()); }

bool Run::has_begun() const {
    return observe().presence == sandbox::Presence::live || sandbox::read_exit_record(sandbox.folder);
}

Bytes Run::folder_size() const { return disk_usage(sandbox.folder.root); }

policy::Evidence Run::collect(const sandbox::Observation& observed) const {
    policy::Evidence evidence = gather_evidence(*this, runtime->places(sandbox), observed);
    evidence.notes = read_notes(*this);
    collect_artifacts(*this, evidence);
    return evidence;
}

} // namespace loops::attempts
