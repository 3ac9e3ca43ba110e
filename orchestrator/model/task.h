#pragma once

#include "model/phase.h"

#include <utility>

namespace loops::inline model {

/// Who made the task.
enum class Origin : std::uint8_t {
    spec,
    planner,
    agent,
    repair, // Added because `until` fails, or the gate refused the tip.
    merge,  // Added to bring in commits from outside the job.
    review, // A person's feedback on a finished job.
    loop,   // Added to lead a goal loop.
    forge,  // Added for a review or a failed check on its pull request.
};
constexpr auto enum_names(Origin) {
    return names("spec", "planner", "agent", "repair", "merge", "review", "lead", "forge");
}

/// Commits from outside a job that are to be merged into its branch.
struct Incoming {
    CommitId commit;
    bool is_base = false; // Once it has landed, it is the job's base.
};

/// What counts towards a task's limits. A person's answer resets them all.
struct TaskTries {
    int strikes = 0;       // Failures by its own fault.
    int conflicts = 0;     // Runs since it last landed that left a conflict unresolved.
    int rounds = 0;        // Times that it asked for changes.
    int free_runs = 0;     // Runs that cost no strike: they returned tasks, or their sandbox was lost.
    int interruptions = 0; // In a row, through no fault of its own.
    int findings = 0;      // By the gate. The first costs no strike.
};

/// What a task has changed in the repository.
struct TaskWork {
    CommitId head; // Of its branch, while that holds work that has not landed.
    /// Set once its last try has begun from the job's tip: the head that the tries before it left, or "".
    std::optional<CommitId> set_aside;
    std::optional<Incoming> incoming; // Of a merge, until it lands as a second parent.
    std::vector<Conflict> conflicts;  // Since it last landed.
    bool keeps_place = false;         // It was sent back with a conflict, and work on its files waits for it.
    std::vector<CommitId> landed;
    std::vector<LeftOut> left_out; // Each stays until a later run commits that path.
    bool sent_back = false;        // Its agent has been run again because something was left out.
    std::string changed_checks;    // Why its agent says that old checks had to change, until that lands.
};

/// What a task's runs have said, for people and for other agents.
struct TaskReport {
    std::string summary;
    std::string commit_message; // For the work that has yet to land, or "".
    Strings notes;              // What was not checked out, or was refused.
    Strings assumptions;
    Strings decided_alone; // The questions that it was told to answer for itself.
    Strings refusals;      // By the gateway and by safe mode, each with any command that allows it.
};

/// The state of a goal loop, kept by the task that leads it.
struct Lead {
    std::string progress;    // Changes whenever the job lands work or gains an artifact.
    std::string feedback;    // Why its latest run did not end the loop.
    int iterations = 0;      // Since a person last answered it.
    int idle_iterations = 0; // In a row, with no progress.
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
    bool lands = true; // False in a planning loop, where only its artifacts are handed on.
    int batch = 0;     // The run of its parent that returned it.
    Cap cap;           // From `loops budget`, in place of the settings'.

    Phase phase;
    Hold why;
    Time not_before; // The end of its back-off.
    int latest_run = 0;
    TaskTries tries;
    TaskWork work;
    TaskReport report;
    std::optional<Lead> lead;

    Time created_at;
    Time changed_at; // Of its state.

    [[nodiscard]] TaskState state() const { return state_of(phase); }
    [[nodiscard]] Step step() const { return step_of(phase); }
    /// Null unless it is in its job's landing queue.
    [[nodiscard]] const Landing* landing() const { return std::get_if<Landing>(&phase); }
    /// Null unless it has one.
    [[nodiscard]] const Candidate* candidate() const {
        return landing() != nullptr && landing()->candidate ? &*landing()->candidate : nullptr;
    }
    [[nodiscard]] Candidate* candidate() { return const_cast<Candidate*>(std::as_const(*this).candidate()); }
    [[nodiscard]] std::string branch() const { return "task/" + id; }
};

inline TaskState state_of(const Task& task) { return task.state(); }

constexpr bool is_finished(TaskState state) {
    return one_of(state, TaskState::done, TaskState::cancelled, TaskState::skipped);
}

/// A child that gave up counts as finished, because its parent decides what follows.
inline bool is_finished(const Task& task) {
    return is_finished(task.state()) || (task.state() == TaskState::gave_up && !task.parent.empty());
}

/// All that a person should know about the task's commit.
inline Strings notes_of(const Task& task) {
    Strings notes = task.report.notes;
    for (const LeftOut& entry : task.work.left_out) {
        notes.push_back("left out " + entry.text());
    }
    return notes;
}

inline bool needs_person(const Task& task) {
    return !is_finished(task) &&
           one_of(task.state(), TaskState::triage, TaskState::blocked, TaskState::gave_up);
}

} // namespace loops::inline model
