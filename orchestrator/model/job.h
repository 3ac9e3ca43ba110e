#pragma once

#include "model/spec.h"

namespace loops::inline model {

enum class JobState : std::uint8_t { triage, running, blocked, done, cancelled };
constexpr auto enum_names(JobState) { return names("triage", "running", "blocked", "done", "cancelled"); }

/// Where a job is on its way. It stays there while it is blocked, and goes on from there.
enum class Stage : std::uint8_t { fetching, checking_base, planning, working, syncing };
constexpr auto enum_names(Stage) {
    return names("fetching", "checking_base", "planning", "working", "syncing");
}

/// What a blocked job waits for, which decides the command that frees it.
enum class JobHold : std::uint8_t {
    none,
    fetch,           // retry
    base_check,      // retry
    planning,        // retry, unblock
    plan_approval,   // approve, or comment to plan again
    tasks,           // whatever frees one of its tasks
    goal,            // retry: `until` still fails after the last repair
    protected_paths, // approve
    push,            // retry
    budget,          // budget
    fault,           // retry: one of its steps keeps failing
};
constexpr auto enum_names(JobHold) {
    return names("none", "fetch", "base_check", "planning", "plan_approval", "tasks", "goal",
                 "protected_paths", "push", "budget", "fault");
}

/// Commits from outside a job that are to be merged into its branch.
struct Incoming {
    CommitId commit;
    std::string title;
    bool is_base = false; // Once it has landed, it is the job's base.
};

/// One accepted spec.
struct Job {
    JobId id;
    std::int64_t serial = 0; // The order of acceptance, set by the board.
    Mode mode = Mode::automatic;
    std::string title;
    std::string body;
    std::string repo; // Without credentials; "" for none.
    std::string name;
    std::vector<JobId> after;
    Strings acceptance_criteria;
    Priority priority = Priority::medium;
    JobOptions options; // The spec's own. `Config::options_for` adds the repository's.
    LoopOptions loop;

    JobState state = JobState::triage;
    Stage stage = Stage::fetching;
    JobHold hold = JobHold::none;
    Explanation why;
    int strikes = 0;       // Of the present stage.
    int interruptions = 0; // Of its own checks, in a row.
    int repairs = 0;       // Tasks added because `until` failed.
    bool plan_approved = false;
    Cap cap; // From `loops budget`, in place of the others.

    std::string branch;
    std::string base_branch;
    CommitId base;
    CommitId tip;
    CommitId verified;     // The latest tip on which `verify` passed.
    CommitId goal_checked; // The latest tip on which `until` ran.
    bool goal_met = false;
    CommitId approved;    // The tip whose protected changes a person approved.
    CommitId pushed;      // Where the branch was last seen on the server.
    CommitId reopened;    // The tip at which it was done when a person last reopened it.
    bool stacked = false; // `base_branch` is the branch of a job in `after`.
    std::string pull_request_url;
    Strings notes;          // What a reviewer should know.
    Strings left_out;       // The paths that its tasks changed and its branch lacks, when it last stopped.
    bool unchanged = false; // It is done, and its tasks found nothing to change.
    bool archived = false;
    bool merged = false; // Its work has been seen in its base on the server.

    Time created_at;
    Time changed_at; // Of its state.
    Time not_before;
};

/// Whether a check has passed on the tip as it is now.
inline bool is_verified(const Job& job) {
    return !job.tip.empty() && (job.verified == job.tip || (job.goal_met && job.goal_checked == job.tip));
}

/// Also true of a job whose tasks undid each other's work.
inline bool has_no_changes(const Job& job) { return job.unchanged || job.tip == job.base; }

inline bool is_ready_for_review(const Job& job) {
    return job.state == JobState::done && !job.archived && !job.unchanged;
}

/// Not so a job that only waits for its tasks: they say what they need.
inline bool needs_person(const Job& job) {
    return job.state == JobState::blocked && job.hold != JobHold::tasks;
}

constexpr bool is_finished(JobState state) { return one_of(state, JobState::done, JobState::cancelled); }

} // namespace loops::inline model
