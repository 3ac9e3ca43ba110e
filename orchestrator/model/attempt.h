#pragma once

#include "model/gate.h"

namespace loops::inline model {

enum class AttemptKind : std::uint8_t {
    agent,
    verify,     // `verify` on a task's candidate commit, or from cold on the job's tip.
    base_check, // `setup` and `verify` on the job's base.
    goal_check, // `until` on the job's tip.
    probe,      // Either of them on a made-up commit. It is `done` unless it counts against the work.
};
constexpr auto enum_names(AttemptKind) {
    return names("agent", "verify", "base_check", "goal_check", "probe");
}

/// An attempt only moves forward. It holds a slot until it is `closed`.
enum class AttemptState : std::uint8_t { starting, running, collected, closed };
constexpr auto enum_names(AttemptState) { return names("starting", "running", "collected", "closed"); }

enum class Outcome : std::uint8_t {
    none,
    done, // For a check: it passed.
    no_change,
    blocked,
    changes_requested,
    delegated,
    failed,
    conflict,
    left_out,    // Some of its changes could not be committed, so it runs once more.
    interrupted, // Through no fault of the task.
    cancelled,
};
constexpr auto enum_names(Outcome) {
    return names("none", "done", "no_change", "blocked", "changes_requested", "delegated", "failed",
                 "conflict", "left_out", "interrupted", "cancelled");
}

/// Why the daemon ends a sandbox. Stored before it does so.
enum class StopCause : std::uint8_t { none, cancelled, timeout, disk, gateway, fault };
constexpr auto enum_names(StopCause) {
    return names("none", "cancelled", "timeout", "disk", "gateway", "fault");
}

/// An earlier run of the same check on the same commit, which stands in for a new one.
struct ReusedCheck {
    JobId job;
    Duration took{};
};

/// One run of a sandbox.
struct Attempt {
    AttemptId id;
    std::int64_t serial = 0; // Set by the board.
    JobId job;
    TaskId task; // "" for a check of the job itself.
    AttemptKind kind = AttemptKind::agent;
    int number = 1; // Among its task's or job's attempts of this kind.
    std::string role;
    std::string model; // PROVIDER/MODEL: the only one that its agent may call.
    RuntimeKind runtime = RuntimeKind::docker;
    std::string token;   // Stands in for provider keys. Never shown.
    std::string command; // What a check runs.
    CommitId commit;     // The job's tip that an agent starts from, or the commit that a check tests.
    std::optional<Probe> probe;
    Bytes memory = 0; // The caps of its sandbox and its services together.
    bool has_services = false;
    bool warm = false;                 // It may start from a snapshot. Once it is collected: it did.
    std::optional<ReusedCheck> reused; // If so, it had no sandbox.

    AttemptState state = AttemptState::starting;
    StopCause stop = StopCause::none;
    Time started_at;
    Time deadline;             // Set once the sandbox runs.
    Duration time_limit = 24h; // The same as an interval, which setting the clock does not change.
    Time finished_at;
    Duration setup_took{};
    std::optional<int> exit_code;
    Outcome outcome = Outcome::none;
    std::string reason;
    std::string summary;
    std::string output_tail;
    TestCounts tests;       // Of a check.
    std::string message;    // The agent's aside to people.
    int spawned = 0;        // Tasks that it returned.
    std::int64_t heard = 0; // The serial of the latest comment on the board when it began.
    int notes_passed = 0;   // Lines of its notes that its siblings have been given.
    bool unstored = false;  // Its files could not be committed, and are kept in state/unstored/.
    CommitId stored;        // The tree that it left, on the task's branch.
    bool changed = false;   // That tree differs from the job's.

    [[nodiscard]] bool is_live() const {
        return one_of(state, AttemptState::starting, AttemptState::running);
    }
    /// False if its sandbox has yet to start, or never did.
    [[nodiscard]] bool has_run() const { return deadline != Time{}; }
    /// How long its command takes to run, once it is collected.
    [[nodiscard]] Duration run_time() const { return reused ? reused->took : finished_at - started_at; }
    /// The command that it runs, if it is not an agent.
    [[nodiscard]] Check check() const {
        if (probe) {
            return probe->check;
        }
        return kind == AttemptKind::goal_check ? Check::until : Check::verify;
    }
    /// The id of its task, or of its job for one of the job's own checks.
    [[nodiscard]] const std::string& card() const { return card_id(job, task); }
    /// "agent-2": its folder among the results.
    [[nodiscard]] std::string label() const {
        return std::string(name_of(kind)) + '-' + std::to_string(number);
    }
};

} // namespace loops::inline model
