#pragma once

#include "board/database.h"
#include "model/open_work.h"
#include <set>

namespace loops::board {

/// The jobs, tasks and attempts of one home, and what happened to them. One connection, for one
/// thread at a time. Read a card, change it and save it inside one `write`. Text is stored with
/// secrets masked. A failure of SQLite, or a move that is not legal, is thrown.
class Board {
public:
    explicit Board(const fs::path& file) : database_(file) {}

    void write(const std::function<void()>& work) { database_.write(work); }
    void read(const std::function<void()>& work) { database_.read(work); }
    Database& database() { return database_; }

    /// Grows with every change.
    std::int64_t revision();
    /// Counts a change, and gives the new revision.
    std::int64_t touch();

    /// An id that no job, task or attempt has, and that this object has not given before.
    std::string new_id();

    /// The ids of the jobs and tasks that begin with `prefix`, ten at most.
    Strings ids_beginning(const std::string& prefix);

    /// Inserts or updates. A change of state is checked against the table of moves and written to
    /// the history, with `note` or else the card's reason.
    void save(const Job& job, Time now, const std::string& note = "");
    void save(const Task& task, Time now, const std::string& note = "");
    void save(const Attempt& attempt);

    std::optional<Job> job(const JobId& id);
    /// The latest one.
    std::optional<Job> job_named(const std::string& name);
    /// Oldest first.
    std::vector<Job> open_jobs();
    std::vector<Job> open_jobs_on_branch(const std::string& name);
    /// Latest first. A negative `limit` gives all.
    std::vector<Job> finished_jobs(int limit);
    /// Ready for review, latest first.
    std::vector<Job> unreviewed_jobs(int limit);
    /// Done with no change and not archived, latest first.
    std::vector<Job> unchanged_jobs(int limit);
    /// Those for which a forge is polled. Oldest first.
    std::vector<Job> watched_jobs();
    /// With its tasks and all their records, except spend.
    void remove_job(const JobId& id);

    std::optional<Task> task(const TaskId& id);
    std::vector<Task> tasks(const JobId& job);
    /// The oldest `limit` of them.
    std::vector<Task> tasks_in(const JobId& job, TaskState state, int limit);
    std::vector<Task> children(const Task& parent);
    /// Those of the job's tasks that have had an attempt.
    std::set<TaskId> started_tasks(const JobId& job);

    std::optional<Attempt> attempt(const AttemptId& id);
    /// Of a task, or with an empty `task` the job's own checks. Oldest first.
    std::vector<Attempt> attempts(const JobId& job, const TaskId& task);
    std::vector<Attempt> all_attempts(const JobId& job);
    /// Of the job and of its tasks. Latest first.
    std::vector<Attempt> latest_attempts(const JobId& job, AttemptKind kind, int limit);
    std::vector<Attempt> open_attempts();
    std::vector<Attempt> attempts_since(Time start);

    void add(const Comment& comment);
    /// The job's own, and those of `task`. Oldest first.
    std::vector<Comment> comments(const JobId& job, const TaskId& task);

    std::int64_t latest_comment_serial();

    /// Of a task, or with an empty `task` the job's own.
    std::vector<HistoryEntry> history(const JobId& job, const TaskId& task);
    /// The next `limit` entries of any card.
    std::vector<HistoryEntry> history_after(std::int64_t serial, int limit);
    std::int64_t latest_history_serial();

    /// Replaces one of the same kind and subject.
    void add(const Incident& incident);
    void clear_incidents(const AttemptId& attempt, IncidentKind kind);
    std::vector<Incident> incidents(const AttemptId& attempt);
    /// Whether any attempt of the card has one. That is much cheaper to ask than reading its attempts.
    bool has_incidents(const JobId& job, const TaskId& task);

    void save(const Pause& pause);
    void end_pause(const std::string& subject);
    std::vector<Pause> pauses();

    /// `loops pause` and `loops resume`.
    void set_paused(bool paused);
    bool paused();

    /// For one job, or with an empty `job` for all.
    void allow_host(const JobId& job, const std::string& host);
    Strings allowed_hosts(const JobId& job);

    /// The serial of the task that `loops next` has put first in line for a slot, or 0.
    std::int64_t first_in_line() { return counter("first_in_line"); }
    void put_first_in_line(const Task& task) { set_counter("first_in_line", task.serial); }

    /// How often a job has moved to that state. Removing jobs does not lower it.
    std::int64_t arrivals_at(JobState state) { return counter(arrivals_counter(state)); }

    /// A number kept under a name; 0 until it is set.
    std::int64_t counter(const std::string& name);
    void set_counter(const std::string& name, std::int64_t value);

    /// Brings `work` up to date, reading only what has changed since its revision.
    Touched refresh(OpenWork& work);

private:
    template <typename State>
    void record_move(const auto& card, std::optional<State> from, HistoryEntry entry);
    static std::string arrivals_counter(JobState state) { return "jobs " + std::string(name_of(state)); }
    void save_landing(const Task& task);
    void refresh_cards(OpenWork& work, Touched& touched);

    Database database_;
    Strings given_ids_;
};

/// Stored as it is, with nothing masked. It goes when its job does.
void attach(Board& board, const JobId& job, const Attachment& attachment);

/// In the order of the spec.
std::vector<Attachment> attachments(Board& board, const JobId& job);

} // namespace loops::board
