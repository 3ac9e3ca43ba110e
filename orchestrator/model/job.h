#pragma once

#include "model/gate.h"
#include "model/hold.h"
#include "model/request.h"
#include "model/spec.h"

namespace loops::inline model {

enum class JobState : std::uint8_t { triage, running, blocked, done, cancelled };
constexpr auto enum_names(JobState) { return names("triage", "running", "blocked", "done", "cancelled"); }

/// Where a job is on its way. It stays there while it is blocked, and goes on from there.
enum class Stage : std::uint8_t { fetching, checking_base, planning, working, syncing };
constexpr auto enum_names(Stage) {
    return names("fetching", "checking_base", "planning", "working", "syncing");
}

/// Whether a job at this stage has been given its tasks.
constexpr bool is_at_work(Stage stage) { return one_of(stage, Stage::working, Stage::syncing); }

/// The failures in a row of each of a job's own steps. Any move of the job resets them all.
struct JobTries {
    int fetches = 0;
    int base_checks = 0;
    int plans = 0;
    int goal_checks = 0;
    int cold_runs = 0;
    int pushes = 0;
    int interruptions = 0; // Of its own checks, through no fault of theirs.
};

/// Where a job's work stands in the repository.
struct JobBranch {
    std::string name;
    std::string base_name;
    bool stacked = false; // Its base is the branch of a job in `after`.
    CommitId base;
    CommitId tip;
    CommitId verified;    // The latest tip on which `verify` passed.
    CommitId pushed;      // Where the branch was last seen on the server.
    std::string obstacle; // Why it could not be pushed when the job last stopped, or "".
};

/// What is known of `until`.
struct Goal {
    CommitId checked; // The latest tip on which it ran.
    bool met = false;
    int repairs = 0; // Tasks added because it failed.
};

struct ChangeSize {
    int files = 0;
    std::int64_t added = 0;
    std::int64_t removed = 0;

    [[nodiscard]] std::string text() const {
        return count_of(static_cast<std::size_t>(files), "file") + ", +" + std::to_string(added) + " -" +
               std::to_string(removed);
    }
};

/// What people have decided about a job, and what they should know when they review it.
struct JobReview {
    bool plan_approved = false;
    CommitId approved; // The tip whose protected changes a person approved.
    CommitId reopened; // The tip at which it was done when a person last reopened it.
    std::string pull_request_url;
    Strings notes;
    Strings left_out; // The paths that its tasks changed and its branch lacks, when it last stopped.
    std::optional<ChangeSize> size; // Of its branch, when it last stopped.
    bool unchanged = false;         // It is done, and its tasks found nothing to change.
    bool archived = false;
    bool merged = false; // Its work has been seen in its base on the server.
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
    Cap cap; // From `loops budget`, in place of the others.

    JobState state = JobState::triage;
    Stage stage = Stage::fetching;
    Hold why;
    Time not_before; // The end of its back-off.
    JobTries tries;
    JobBranch branch;
    Goal goal;
    JobGate gate;
    JobReview review;
    JobForge forge;
    CommitId compose_commit; // Its base; if it is stacked, that of the job before, as agents wrote its own.
    /// The name, image and memory of each service in its compose file, as of the last fetch.
    std::vector<Service> compose_services;

    Time created_at;
    Time changed_at; // Of its state.
};

inline JobState state_of(const Job& job) { return job.state; }

/// Whether a check has passed on the tip as it is now.
inline bool tip_passes(const Job& job) {
    return !job.branch.tip.empty() &&
           (job.branch.verified == job.branch.tip || (job.goal.met && job.goal.checked == job.branch.tip));
}

inline Grade grade_of(const Job& job) {
    if (job.gate.awaits_approval()) {
        return Grade::checks_changed;
    }
    if (!tip_passes(job) || !job.gate.is_settled()) {
        return Grade::none;
    }
    return one_of(job.gate.proof, Proof::assertion, Proof::error, Proof::failure) ? Grade::proven
                                                                                  : Grade::passes;
}

inline bool is_verified(const Job& job) { return one_of(grade_of(job), Grade::passes, Grade::proven); }

/// Also true of a job whose tasks undid each other's work.
inline bool has_no_changes(const Job& job) {
    return job.review.unchanged || job.branch.tip == job.branch.base;
}

inline bool is_ready_for_review(const Job& job) {
    return job.state == JobState::done && !job.review.archived && !job.review.unchanged;
}

/// False for a job that only waits for its tasks, because they say what they need.
inline bool needs_person(const Job& job) {
    return job.state == JobState::blocked && job.why.kind != HoldKind::tasks;
}

constexpr bool is_finished(JobState state) { return one_of(state, JobState::done, JobState::cancelled); }

} // namespace loops::inline model
