// Board: attempts.

#include "board/board.h"
#include "board/detail.h"
#include "board/values.h"
#include "model/transitions.h"

#include <fmt/core.h>

namespace loops::board {
namespace {

std::vector<Attempt> select_attempts(Database& database, const std::string& clause, const Row& keys = {}) {
    const auto rows = database.run(
        "SELECT serial, id, job, task, kind, role, state, started_at, detail FROM attempts " + clause, keys);
    return load_all<Attempt>(rows, [](const Row& row, Attempt& attempt) {
        load_row(row, attempt.serial, attempt.id, attempt.job, attempt.task, attempt.kind, attempt.role,
                 attempt.state, attempt.started_at);
        load_detail(std::get<std::string>(row.back()), attempt);
    });
}

} // namespace

void Board::save(const Attempt& attempt) {
    write([&] {
        const auto from = first_of(load_column<AttemptState>(
            database_.run("SELECT state FROM attempts WHERE id = ?", {attempt.id})));
        if (from && from != attempt.state && !may_move(*from, attempt.state)) {
            throw Error(fmt::format("attempt {} cannot go back to {}", attempt.id, name_of(attempt.state)));
        }
        Row row = row_of(attempt.id, attempt.job, attempt.task, attempt.kind, RoleKey{attempt.role},
                         attempt.state, attempt.started_at);
        row.emplace_back(detail_of(attempt));
        database_.run(from ? "UPDATE attempts SET (state, detail) = (?6, ?8) WHERE id = ?1"
                           : "INSERT INTO attempts (id, job, task, kind, role, state, started_at, detail)"
                             " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                      row);
        touch();
    });
}

std::set<TaskId> Board::started_tasks(const JobId& job) {
    const auto ids =
        load_column<TaskId>(database_.run("SELECT DISTINCT task FROM attempts WHERE job = ?", {job}));
    return {ids.begin(), ids.end()};
}

std::optional<Attempt> Board::attempt(const AttemptId& id) {
    return first_of(select_attempts(database_, "WHERE id = ?", {id}));
}

std::vector<Attempt> Board::attempts(const JobId& job, const TaskId& task) {
    return select_attempts(database_, "WHERE job = ? AND task = ? ORDER BY serial", {job, task});
}

std::vector<Attempt> Board::all_attempts(const JobId& job) {
    return select_attempts(database_, "WHERE job = ? ORDER BY serial", {job});
}

std::vector<Attempt> Board::latest_attempts(const JobId& job, AttemptKind kind, int limit) {
    return select_attempts(database_, "WHERE job = ? AND kind = ? ORDER BY serial DESC LIMIT ?",
                           row_of(job, kind, limit));
}

std::vector<Attempt> Board::open_attempts() {
    return select_attempts(database_, "WHERE state != 'closed' ORDER BY serial");
}

std::vector<Attempt> Board::attempts_since(Time start) {
    return select_attempts(database_, "WHERE started_at >= ? ORDER BY started_at", row_of(start));
}

} // namespace loops::board
