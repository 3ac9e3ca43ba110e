#pragma once

#include "board/board.h"
#include "sandbox/runtime.h"
#include "workspace/workspace.h"

#include <stop_token>

namespace loops::attempts {

/// An attempt, with the cards and settings that it runs under.
struct Assignment {
    /// Throws if the board has no such attempt.
    Assignment(board::Board& board, const Home& home, const Config& config, const AttemptId& id, Time now);

    [[nodiscard]] bool is_agent() const { return attempt.kind == AttemptKind::agent; }

    /// PROVIDER/MODEL, for an agent whose role exists. An attempt of an earlier release names none, and has
    /// its role's.
    [[nodiscard]] std::string model() const {
        return attempt.model.empty() ? config.model_of(*role) : attempt.model;
    }
    /// Of that model. Null if it has been removed from the settings.
    [[nodiscard]] const Provider* provider() const;
    /// The hosts that it may use freely, and those that git may only fetch from.
    [[nodiscard]] Strings allowed_hosts() const;
    [[nodiscard]] Strings fetch_only_hosts() const;
    /// Empty if `setup` counts against the sandbox's own timeout.
    [[nodiscard]] std::optional<Duration> setup_timeout() const;
    /// For the wait for services, `setup` and the command together.
    [[nodiscard]] Duration longest_run() const;
    [[nodiscard]] landing::JobMirror mirror() const { return {home.mirror(job), config, job, now}; }
    [[nodiscard]] workspace::WorkspacePaths workspace(const sandbox::Places& places) const;

    board::Board& board;
    const Home& home;
    const Config& config;
    Time now;
    Attempt attempt;
    Job job;
    Task task; // Has no id for a check of the job itself.
    JobOptions options;
    std::string check;          // What a check runs. The board's copy is masked, and may be out of date.
    const Role* role = nullptr; // Null for a check, or if the role has been removed.
    const Preset* preset = nullptr;
    sandbox::Sandbox sandbox;
    std::stop_token fetch_stop; // Ends a fetch of submodules or LFS files.
};

} // namespace loops::attempts
