// Board: jobs and tasks.

#include "board/board.h"
#include "board/detail.h"
#include "board/values.h"
#include "model/transitions.h"

#include <fmt/core.h>

namespace loops::board {
namespace {

constexpr const char* unarchived_jobs =
    "INDEXED BY unarchived_jobs WHERE state = 'done' AND archived = 0"
    " AND coalesce(json_extract(detail, '$.review.unchanged'), 0) = ? ORDER BY changed_at DESC LIMIT ?";

/// The revision at which a job was last removed. It leaves no row that could tell a reader.
constexpr const char* latest_removal = "removal";

std::vector<Job> select_jobs(Database& database, const std::string& clause, const Row& keys = {}) {
    const auto rows = database.run(
        "SELECT serial, id, name, title, state, archived, changed_at, detail FROM jobs " + clause, keys);
    return load_all<Job>(rows, [](const Row& row, Job& job) {
        load_row(row, job.serial, job.id, job.name, job.title, job.state, job.review.archived,
                 job.changed_at);
        load_detail(std::get<std::string>(row.back()), job);
    });
}

std::vector<Task> select_tasks(Database& database, const std::string& clause, const Row& keys) {
    const auto rows = database.run(
        "SELECT serial, id, job, parent, title, role, state, phase, (SELECT coalesce(group_concat(needs), '')"
        " FROM dependencies WHERE task = tasks.id), coalesce(place, 0), coalesce(landing, ''), detail"
        " FROM tasks LEFT JOIN landings ON landings.task = tasks.id " +
            clause,
        keys);
    return load_all<Task>(rows, [](const Row& row, Task& task) {
        std::string needs;
        std::string landing;
        std::int64_t place = 0;
        TaskState state{};
        Step step{};
        load_row(row, task.serial, task.id, task.job, task.parent, task.title, task.role, state, step, needs,
                 place, landing);
        for (const std::string& id : split(needs, ',')) {
            task.depends_on.emplace_back(id);
        }
        task.phase = phase_at(state, step);
        if (auto* queued = std::get_if<Landing>(&task.phase)) {
            queued->serial = place;
            load_detail(landing, *queued);
        }
        load_detail(std::get<std::string>(row.back()), task);
    });
}

template <typename State>
std::optional<State> stored_state(Database& database, const std::string& table, const std::string& id) {
    return first_of(load_column<State>(database.run("SELECT state FROM " + table + " WHERE id = ?", {id})));
}

template <typename Card, typename State> Card stamped(Card card, std::optional<State> from, Time now) {
    card.created_at = from ? card.created_at : now;
    card.changed_at = from == state_of(card) ? card.changed_at : now;
    return card;
}

/// A new task has a higher serial than any that is there.
void put_task(JobWork& work, Task task) {
    if (const auto [place, is_new] = work.places.try_emplace(task.id, work.tasks.size()); is_new) {
        work.tasks.push_back(std::move(task));
    } else {
        work.tasks[place->second] = std::move(task);
    }
}

void add_job(OpenWork& work, Job job, std::vector<Task> tasks) {
    JobWork& added = work.add({std::move(job), std::move(tasks)});
    for (const Task& task : added.tasks) {
        added.places.emplace(task.id, added.places.size());
    }
}

} // namespace

template <typename State>
void Board::record_move(const auto& card, std::optional<State> from, HistoryEntry entry) {
    if (from == state_of(card)) {
        return;
    }
    entry.from = from ? name_of(*from) : "";
    if (from && !may_move(*from, state_of(card))) {
        throw Error(fmt::format("{} cannot go from {} to {}", card.id, entry.from, name_of(state_of(card))));
    }
    database_.run(
        "INSERT INTO history (job, task, from_state, to_state, reason, at) VALUES (?, ?, ?, ?, ?, ?)",
        row_of(entry.job, entry.task, entry.from, state_of(card),
               entry.reason.empty() ? card.why.reason : entry.reason, entry.at));
}

void Board::save(const Job& job, Time now, const std::string& note) {
    write([&] {
        const auto from = stored_state<JobState>(database_, "jobs", job.id);
        const Job saved = stamped(job, from, now);
        Row row =
            row_of(job.id, job.name, job.title, job.state, job.review.archived, saved.changed_at, touch());
        row.emplace_back(detail_of(saved));
        database_.run(
            from ? "UPDATE jobs SET (name, title, state, archived, changed_at, revision, detail)"
                   " = (?2, ?3, ?4, ?5, ?6, ?7, ?8) WHERE id = ?1"
                 : "INSERT INTO jobs (id, name, title, state, archived, changed_at, revision, detail)"
                   " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            row);
        if (from != job.state) {
            set_counter(arrivals_counter(job.state), arrivals_at(job.state) + 1);
        }
        record_move(job, from, {.job = job.id, .reason = note, .at = now});
    });
}

void Board::save(const Task& task, Time now, const std::string& note) {
    write([&] {
        const auto from = stored_state<TaskState>(database_, "tasks", task.id);
        Row row = row_of(task.id, task.job, task.parent, task.title, RoleKey{task.role}, task.state(),
                         task.step(), touch());
        row.emplace_back(detail_of(stamped(task, from, now)));
        database_.run(from
                          ? "UPDATE tasks SET (title, role, state, phase, revision, detail)"
                            " = (?4, ?5, ?6, ?7, ?8, ?9) WHERE id = ?1"
                          : "INSERT INTO tasks (id, job, parent, title, role, state, phase, revision, detail)"
                            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      row);
        for (std::size_t i = 0; !from && i < task.depends_on.size(); ++i) {
            database_.run("INSERT INTO dependencies VALUES (?, ?, ?)",
                          row_of(task.id, i, task.depends_on[i]));
        }
        save_landing(task);
        record_move(task, from, {.job = task.job, .task = task.id, .reason = note, .at = now});
    });
}

void Board::save_landing(const Task& task) {
    if (const Landing* landing = task.landing()) {
        database_.run("INSERT INTO landings (task, landing) VALUES (?1, ?2) ON CONFLICT (task) DO UPDATE SET "
                      "landing = ?2",
                      {task.id, detail_of(*landing)});
    } else {
        database_.run("DELETE FROM landings WHERE task = ?", {task.id});
    }
}

std::optional<Job> Board::job(const JobId& id) {
    return first_of(select_jobs(database_, "WHERE id = ?", {id}));
}

std::optional<Job> Board::job_named(const std::string& name) {
    return first_of(
        select_jobs(database_, "WHERE name = ? AND name != '' ORDER BY serial DESC LIMIT 1", {name}));
}

std::vector<Job> Board::open_jobs() {
    return select_jobs(database_, "INDEXED BY jobs_by_state"
                                  " WHERE state IN ('triage', 'running', 'blocked') ORDER BY serial");
}

std::vector<Job> Board::open_jobs_on_branch(const std::string& name) {
    return select_jobs(database_,
                       "INDEXED BY open_jobs_by_branch WHERE state IN ('triage', 'running', 'blocked')"
                       " AND json_extract(detail, '$.branch.name') = ?",
                       {name});
}

std::vector<Job> Board::finished_jobs(int limit) {
    return select_jobs(database_,
                       "INDEXED BY jobs_by_change WHERE state IN ('done', 'cancelled')"
                       " ORDER BY changed_at DESC, serial DESC LIMIT ?",
                       row_of(limit));
}

std::vector<Job> Board::unreviewed_jobs(int limit) {
    return select_jobs(database_, unarchived_jobs, row_of(false, limit));
}

std::vector<Job> Board::unchanged_jobs(int limit) {
    return select_jobs(database_, unarchived_jobs, row_of(true, limit));
}

std::vector<Job> Board::watched_jobs() {
    return select_jobs(
        database_,
        "INDEXED BY watched_jobs WHERE json_extract(detail, '$.forge.is_watched') ORDER BY serial");
}

void Board::remove_job(const JobId& id) {
    write([&] {
        database_.run("DELETE FROM jobs WHERE id = ?", {id});
        database_.run("DELETE FROM allowed_hosts WHERE job = ?", {id});
        set_counter(latest_removal, touch());
    });
}

std::optional<Task> Board::task(const TaskId& id) {
    return first_of(select_tasks(database_, "WHERE id = ?", {id}));
}

std::vector<Task> Board::tasks(const JobId& job) {
    return select_tasks(database_, "WHERE job = ? ORDER BY serial", {job});
}

std::vector<Task> Board::tasks_in(const JobId& job, TaskState state, int limit) {
    return select_tasks(database_, "WHERE job = ? AND state = ? ORDER BY serial LIMIT ?",
                        row_of(job, state, limit));
}

std::vector<Task> Board::children(const Task& parent) {
    return select_tasks(database_, "WHERE job = ? AND parent = ? ORDER BY serial", {parent.job, parent.id});
}

void Board::refresh_cards(OpenWork& work, Touched& touched) {
    const Row since{work.revision};
    for (Job& job : select_jobs(database_, "WHERE revision > ?", since)) {
        touched.jobs.push_back(job.id);
        if (is_finished(job.state)) {
            work.serials.erase(job.id);
            work.jobs.erase(job.serial);
        } else if (const auto known = work.jobs.find(job.serial); known != work.jobs.end()) {
            known->second.job = std::move(job);
        } else {
            add_job(work, job, tasks(job.id));
        }
    }
    // The plus keeps SQLite to the index of revisions.
    for (Task& task : select_tasks(database_, "WHERE revision > ? ORDER BY +serial", since)) {
        if (const auto serial = work.serials.find(task.job); serial != work.serials.end()) {
            touched.tasks.emplace_back(task.job, task.id);
            put_task(work.jobs.at(serial->second), std::move(task));
        }
    }
}

Touched Board::refresh(OpenWork& work) {
    Touched touched;
    read([&] {
        const std::int64_t latest = revision();
        if (latest == work.revision) {
            return;
        }
        touched.everything = work.revision < counter(latest_removal);
        if (touched.everything) {
            work = {};
            for (const Job& job : open_jobs()) {
                add_job(work, job, tasks(job.id));
            }
        } else {
            refresh_cards(work, touched);
        }
        work.attempts = open_attempts();
        work.incidents.clear();
        for (const Attempt& attempt : work.attempts) {
            std::ranges::move(incidents(attempt.id), std::back_inserter(work.incidents));
        }
        work.pauses = pauses();
        work.paused = paused();
        work.revision = latest;
    });
    return touched;
}

} // namespace loops::board
