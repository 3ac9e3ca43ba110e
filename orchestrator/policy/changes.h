#pragma once

#include "model/config.h"
#include "model/open_work.h"
#include "model/spend.h"
#include "policy/holds.h"

#include <functional>

namespace loops::policy {

/// All that a decision may read. Nothing in policy/ has a clock, randomness or I/O of its own.
struct Facts {
    const OpenWork& work;
    const Config& config;
    Time now;
    std::function<std::string()> new_id;

    [[nodiscard]] const JobWork* job(const JobId& id) const { return work.job(id); }
    [[nodiscard]] const Attempt* attempt(const AttemptId& id) const;
};

/// A card as it is to be saved, with the words for its history if they are not its reason.
template <typename Card> struct Saved {
    Card card;
    std::string note;
};

/// A finished job whose branch has been merged or deleted on the server.
struct Reviewed {
    JobId job;
    Time changed_at; // If the job has moved since, this no longer applies.
    bool merged = false;
};

/// A candidate that rested on work which did not land. A failure of its check says nothing of its task.
struct DroppedCandidate {
    JobId job;
    TaskId task;
    CommitId commit;
};

/// What to write to the board, in one transaction.
struct Changes {
    std::vector<Saved<Job>> jobs;
    std::vector<Saved<Task>> tasks;
    std::vector<Attempt> attempts;
    std::vector<Comment> comments;
    std::vector<Incident> incidents;
    std::vector<Call> calls;
    std::vector<Reviewed> reviews;
    std::vector<DroppedCandidate> dropped; // Each comes with a change to its task.
    std::vector<Pause> pauses;
    Strings ended_pauses;

    /// Adds a comment of the daemon's own, for the task's next run.
    void tell(const JobId& job, const TaskId& task, std::string text, Time now) {
        comments.push_back({.job = job, .task = task, .author = "loops", .body = std::move(text), .at = now});
    }
    void save(Job job, std::string note = "") { jobs.push_back({std::move(job), std::move(note)}); }
    void save(Task task, std::string note = "") { tasks.push_back({std::move(task), std::move(note)}); }

    void add(Changes more);

    [[nodiscard]] bool empty() const {
        return jobs.empty() && tasks.empty() && attempts.empty() && comments.empty() && incidents.empty() &&
               calls.empty() && reviews.empty() && pauses.empty() && ended_pauses.empty();
    }
};

// The card in another state, without what belonged to the old one.
Task moved(Task task, Phase phase, Hold why = {});
Job moved(Job job, JobState state, Hold why = {});
inline Task blocked(Task task, Hold why) { return moved(std::move(task), phase::Blocked{}, std::move(why)); }
inline Job blocked(Job job, Hold why) { return moved(std::move(job), JobState::blocked, std::move(why)); }

void cancel_earlier_plan(const JobWork& work, Changes& changes);

Duration longest_backoff(const Settings& settings);

/// How long to wait after `failures` in a row. It doubles with each, up to `longest_backoff`.
Duration backoff(int failures, const Settings& settings);

inline Time retry_time(int failures, const Settings& settings, Time now) {
    return now + backoff(failures, settings);
}

/// An optional shell command, or "".
inline std::string command_in(const std::optional<std::string>& option) {
    return std::string(trim(option.value_or("")));
}

inline std::string check_command(Check check, const JobOptions& options) {
    return command_in(check == Check::until ? options.until : options.verify);
}

/// What the attempt runs, or "" for an agent.
inline std::string check_command(const Attempt& attempt, const JobOptions& options) {
    return attempt.kind == AttemptKind::agent ? "" : check_command(attempt.check(), options);
}

/// The task after a failure by its own fault.
Task struck(Task task, Hold why, const Facts& facts);

} // namespace loops::policy
