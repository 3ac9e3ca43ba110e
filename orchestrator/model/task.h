#pragma once

#include "model/spec.h"

namespace loops::inline model {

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

/// The stored steps of `running`. A fault repeats only the one that it hit.
enum class Phase : std::uint8_t {
    none,
    agent,
    proving,         // A lead says that the goal is reached, and `until` is to show it.
    waiting_to_land, // Holds no slot.
    verifying,       // Has a candidate commit, and gets the next free slot.
    advancing,       // The candidate has passed, and the job branch is being moved to it.
};
constexpr auto enum_names(Phase) {
    return names("none", "agent", "proving", "waiting_to_land", "verifying", "advancing");
}

/// What a blocked task waits for.
enum class TaskHold : std::uint8_t { none, question, conflicts, rounds, limit, budget, host, fault, model };
constexpr auto enum_names(TaskHold) {
    return names("none", "question", "conflicts", "rounds", "limit", "budget", "host", "fault", "model");
}

/// Who made the task.
enum class Origin : std::uint8_t {
    spec,
    planner,
    agent,
    repair, // Added because `until` fails.
    merge,  // Added to bring in commits from outside the job.
    review, // A person's feedback on a finished job.
    lead,   // The one top-level task of a goal loop.
};
constexpr auto enum_names(Origin) {
    return names("spec", "planner", "agent", "repair", "merge", "review", "lead");
}

struct Conflict {
    std::string path;
    std::string detail; // What each side did, and what the workspace now holds there.
};

/// One card in a job's graph.
struct Task {
    TaskId id;
    std::int64_t serial = 0; // The order of creation, set by the board.
    JobId job;
    TaskId parent; // The task that returned it.
    Origin origin = Origin::spec;
    std::string title;
    std::string body;
    std::string role; // "" while it waits in `triage`.
    Priority priority = Priority::medium;
    std::vector<TaskId> depends_on;
    Strings acceptance_criteria;
    Strings files;
    Strings artifacts;

    TaskState state = TaskState::todo;
    Phase phase = Phase::none;
    TaskHold hold = TaskHold::none;
    Explanation why;
    std::string summary;
    Strings notes;                 // What was not checked out, or was refused.
    std::vector<LeftOut> left_out; // Each stays until a later run commits that path.
    bool sent_back = false;        // Its agent has been run again because something was left out.
    Strings assumptions;
    Cap cap; // From `loops budget`, in place of the settings'.

    Strings refusals; // What the gateway and safe mode refused it, each with any command that allows it.

    bool lands = true;    // False in a planning loop, where only its artifacts are handed on.
    int iteration = 0;    // The number of its latest run.
    int batch = 0;        // The run of its parent that returned it.
    std::string progress; // Of a lead: changes whenever its job lands work or gains an artifact.
    std::string feedback; // Of a lead: why its latest run did not end the loop.

    // Counters. A person's answer resets them.
    int strikes = 0;
    int conflict_count = 0;
    int rounds = 0;        // Of changes requested; for a lead, iterations in a row with no progress.
    int runs = 0;          // That returned tasks or were lost, and so cost no strike.
    int failed_checks = 0; // Of the present candidate.

    int interruptions = 0;   // In a row, through no fault of its own.
    bool at_job_cap = false; // While it is held for `budget`: the cap is the job's, not its own.

    CommitId work; // The head of its branch, while that holds work that has not landed.
    /// Set once its last try has begun from the job's tip: the work of the tries before, or "" for none.
    std::optional<CommitId> set_aside;
    CommitId incoming; // Of a `merge` task, until it lands as a second parent.
    bool moves_base = false;
    CommitId candidate;
    std::vector<CommitId> landed;
    std::vector<Conflict> conflicts; // Since it last landed.
    bool run_again = false;          // Once its changes have landed.
    std::vector<TaskSpec> returned;  // To become its children once its changes have landed.
    bool resumes_landing =
        false; // A fault stopped it after its agent had finished, which need not run again.

    Time created_at;
    Time changed_at; // Of its state.
    Time not_before;

    [[nodiscard]] std::string branch() const { return "task/" + id; }
};

constexpr bool is_finished(TaskState state) {
    return one_of(state, TaskState::done, TaskState::cancelled, TaskState::skipped);
}

/// A child that gave up counts as finished, because its parent decides what follows.
inline bool is_finished(const Task& task) {
    return is_finished(task.state) || (task.state == TaskState::gave_up && !task.parent.empty());
}

/// All that a person should know about the task's commit.
inline Strings notes_of(const Task& task) {
    Strings notes = task.notes;
    for (const LeftOut& entry : task.left_out) {
        notes.push_back("left out " + entry.text());
    }
    return notes;
}

inline bool needs_person(const Task& task) {
    return !is_finished(task) &&
           one_of(task.state, TaskState::triage, TaskState::blocked, TaskState::gave_up);
}

} // namespace loops::inline model
