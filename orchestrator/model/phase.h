#pragma once

// Where a task is on its way. Each phase holds the data that has a meaning only there.

#include "model/gate.h"
#include "model/hold.h"
#include "model/spec.h"

#include <variant>

namespace loops::inline model {

/// What people and the board's history see of a phase.
enum class TaskState : std::uint8_t {
    triage,
    todo,
    ready,
    running,
    done,
    blocked,
    crashed,
    gave_up,
    cancelled,
    skipped,
};
constexpr auto enum_names(TaskState) {
    return names("triage", "todo", "ready", "running", "done", "blocked", "crashed", "gave_up", "cancelled",
                 "skipped");
}

/// The steps of `running`. Each is stored, so a fault repeats only the one that it hit.
enum class Step : std::uint8_t { none, agent, proving, waiting_to_land, verifying, advancing };
constexpr auto enum_names(Step) {
    return names("none", "agent", "proving", "waiting_to_land", "verifying", "advancing");
}

/// What a finished run asked to have happen once its changes have landed.
struct FollowUp {
    std::vector<TaskSpec> children;
    bool run_again = false;

    [[nodiscard]] bool empty() const { return children.empty() && !run_again; }
};

struct Conflict {
    std::string path;
    std::string detail; // What each side did, and what the workspace now holds there.
};

/// How far a candidate has come. It gets past `green` only once those before it have landed.
enum class Standing : std::uint8_t {
    merging,
    testing,
    green,
    inspecting, // Its probes are being planned.
    probing,
    passed, // It has passed the whole gate, or the job has no `verify`.
    // These are dead ends.
    empty, // It adds nothing.
    conflicted,
    sealed,
    failed,
};
constexpr auto enum_names(Standing) {
    return names("merging", "testing", "green", "inspecting", "probing", "passed", "empty", "conflicted",
                 "sealed", "failed");
}

/// A run of `verify` that has passed.
struct GreenRun {
    AttemptId attempt;
    std::string command; // Masked.
    bool was_warm = false;
    TestCounts tests;
    Strings tests_gone;
    Strings tests_skipped;
};

/// A task's work as one commit on top of its job's branch, or of the candidate before it.
struct Candidate {
    CommitId onto;
    CommitId commit;
    Standing standing = Standing::merging;
    std::vector<TaskId> place_keepers; // While `merging`: it must not go before one that changes its files.
    std::vector<Conflict> conflicts;
    int failed_checks = 0;
    bool failed_warm = false; // The first of those began from a snapshot.
    Hold failure;
    GreenRun run;
    Audit audit;
    std::optional<Finding> gone; // What that run lacks, which a declaration covers.
    int tests_removed = 0;       // By the text of its test files, for a runner that does not count them.
    Strings linters_removed;
    bool needs_probes = false;
    bool owes_tip_audit = false;    // The repository has check files.
    std::optional<Overlay> overlay; // Of a merge.

    [[nodiscard]] bool is_dead_end() const { return standing > Standing::passed; }
    [[nodiscard]] bool may_land() const { return standing != Standing::merging && !is_dead_end(); }
};

/// A task's entry in its job's landing queue.
struct Landing {
    static constexpr TaskState state = TaskState::running;

    std::int64_t serial = 0; // The order of the queue, set by the board.
    FollowUp follow_up;
    std::optional<Candidate> candidate;
    TaskId waits_for; // It gets no candidate while this task keeps its place.
};

namespace phase {

template <TaskState shown_as, Step = Step::none> struct Plain {
    static constexpr TaskState state = shown_as;
};
using Triage = Plain<TaskState::triage>;
using Todo = Plain<TaskState::todo>;
using Agent = Plain<TaskState::running, Step::agent>;
/// A lead says that the goal is reached, and `until` is to show it.
using Proving = Plain<TaskState::running, Step::proving>;
using Crashed = Plain<TaskState::crashed>;
using GaveUp = Plain<TaskState::gave_up>;
using Done = Plain<TaskState::done>;
using Cancelled = Plain<TaskState::cancelled>;
using Skipped = Plain<TaskState::skipped>;

struct Ready {
    static constexpr TaskState state = TaskState::ready;

    /// Set if a fault stopped its landing. It then lands without running its agent again.
    std::optional<FollowUp> finished_run;
};

struct Blocked {
    static constexpr TaskState state = TaskState::blocked;

    std::optional<FollowUp> finished_run; // As in Ready.
    /// New settings free it without a person's word, because no agent will be paid for twice.
    bool ends_with_new_settings = false;
};

} // namespace phase

using Phase = std::variant<phase::Todo, phase::Triage, phase::Ready, phase::Agent, phase::Proving, Landing,
                           phase::Crashed, phase::Blocked, phase::GaveUp, phase::Done, phase::Cancelled,
                           phase::Skipped>;

TaskState state_of(const Phase& phase);
Step step_of(const Phase& phase);
/// The phase with that state and step, and with no data yet.
Phase phase_at(TaskState state, Step step);

} // namespace loops::inline model
