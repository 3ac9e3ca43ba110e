#pragma once

#include "attempts/assignment.h"
#include "gateway/gateway.h"
#include "policy/attempt/outcome.h"

namespace loops::attempts {

/// The steps of an attempt on its runtime. The dispatcher and a trial both take them. Each is safe to repeat.
struct Run : Assignment {
    Run(Assignment assignment, std::shared_ptr<sandbox::Runtime> runtime)
        : Assignment(std::move(assignment)), runtime(std::move(runtime)) {}

    /// What the gateway is to let it do.
    [[nodiscard]] gateway::Grant grant() const;

    /// Fills its folder, calls `when_filled`, and starts the sandbox. Throws if the mirror is damaged.
    Result<void> start(const std::function<void()>& when_filled, const std::stop_token& stop);
    /// Whether its folder is there for the gateway's socket.
    [[nodiscard]] bool has_folder() const;
    /// Whether a start that reported a failure has had the sandbox run all the same.
    [[nodiscard]] bool has_begun() const;

    [[nodiscard]] sandbox::Observation observe() const { return runtime->observe(sandbox); }
    [[nodiscard]] Result<Bytes> disk_used() const { return runtime->disk_used(sandbox); }
    /// Most of `disk_used`, without asking the runtime.
    [[nodiscard]] Bytes folder_size() const;
    void stop() const { runtime->stop(sandbox); }

    /// For a sandbox that has ended: stores its work, and gives all that is known of it.
    [[nodiscard]] policy::Evidence collect(const sandbox::Observation& observed) const;

    std::shared_ptr<sandbox::Runtime> runtime;
};

} // namespace loops::attempts
