// Board: what is kept beside the cards.

#include "board/board.h"
#include "board/detail.h"
#include "board/values.h"

namespace loops::board {
namespace {

std::vector<HistoryEntry> select_history(Database& database, const std::string& clause, const Row& keys) {
    return load_all<HistoryEntry>(
        database.run("SELECT serial, job, task, from_state, to_state, reason, at FROM history " + clause,
                     keys),
        [](const Row& row, HistoryEntry& entry) {
            load_row(row, entry.serial, entry.job, entry.task, entry.from, entry.to, entry.reason, entry.at);
        });
}

void change(Board& board, const std::string& sql, const Row& parameters) {
    board.write([&] {
        board.database().run(sql, parameters);
        board.touch();
    });
}

} // namespace

std::int64_t Board::counter(const std::string& name) {
    return database_.integer("SELECT value FROM counters WHERE name = ?", {name});
}

void Board::set_counter(const std::string& name, std::int64_t value) {
    database_.run("REPLACE INTO counters VALUES (?, ?)", {name, value});
}

std::int64_t Board::revision() { return counter("revision"); }

std::int64_t Board::touch() {
    const std::int64_t next = revision() + 1;
    set_counter("revision", next);
    return next;
}

void Board::set_paused(bool paused) {
    change(*this, "REPLACE INTO counters VALUES ('paused', ?)", row_of(paused));
}

bool Board::paused() { return counter("paused") != 0; }

void Board::add(const Comment& comment) {
    change(*this, "INSERT INTO comments (job, task, author, body, at) VALUES (?, ?, ?, ?, ?)",
           row_of(comment.job, comment.task, comment.author, comment.body, comment.at));
}

std::vector<Comment> Board::comments(const JobId& job, const TaskId& task) {
    const auto rows = database_.run("SELECT serial, job, task, author, body, at FROM comments WHERE job = ? "
                                    "AND task IN ('', ?) ORDER BY serial",
                                    {job, task});
    return load_all<Comment>(rows, [](const Row& row, Comment& comment) {
        load_row(row, comment.serial, comment.job, comment.task, comment.author, comment.body, comment.at);
    });
}

std::int64_t Board::latest_comment_serial() { return database_.integer("SELECT max(serial) FROM comments"); }

std::vector<HistoryEntry> Board::history(const JobId& job, const TaskId& task) {
    return select_history(database_, "WHERE job = ? AND task = ? ORDER BY serial", {job, task});
}

std::vector<HistoryEntry> Board::history_after(std::int64_t serial, int limit) {
    return select_history(database_, "WHERE serial > ? ORDER BY serial LIMIT ?", row_of(serial, limit));
}

std::int64_t Board::latest_history_serial() { return database_.integer("SELECT max(serial) FROM history"); }

void Board::add(const Incident& incident) {
    change(*this, "REPLACE INTO incidents VALUES (?, ?, ?, ?, ?)",
           {stored(incident.attempt), stored(incident.kind), stored(incident.subject),
            detail_of(incident.why), stored(incident.at)});
}

void Board::clear_incidents(const AttemptId& attempt, IncidentKind kind) {
    change(*this, "DELETE FROM incidents WHERE attempt = ? AND kind = ?", row_of(attempt, kind));
}

std::vector<Incident> Board::incidents(const AttemptId& attempt) {
    const auto rows = database_.run(
        "SELECT attempt, kind, subject, at, why FROM incidents WHERE attempt = ? ORDER BY at", {attempt});
    return load_all<Incident>(rows, [](const Row& row, Incident& incident) {
        load_row(row, incident.attempt, incident.kind, incident.subject, incident.at);
        load_detail(std::get<std::string>(row.back()), incident.why);
    });
}

bool Board::has_incidents(const JobId& job, const TaskId& task) {
    return !database_
                .run("SELECT 1 FROM attempts JOIN incidents ON attempt = id WHERE job = ? AND task = ? LIMIT "
                     "1",
                     {job, task})
                .empty();
}

void Board::save(const Pause& pause) {
    change(*this, "REPLACE INTO pauses VALUES (?, ?, ?, ?, ?, ?)",
           row_of(pause.subject, pause.cause, pause.reason, pause.failures, pause.since, pause.until));
}

void Board::end_pause(const std::string& subject) {
    change(*this, "DELETE FROM pauses WHERE subject = ?", {subject});
}

std::vector<Pause> Board::pauses() {
    const auto rows = database_.run("SELECT subject, cause, reason, failures, since, until FROM pauses");
    return load_all<Pause>(rows, [](const Row& row, Pause& pause) {
        load_row(row, pause.subject, pause.cause, pause.reason, pause.failures, pause.since, pause.until);
    });
}

void Board::allow_host(const JobId& job, const std::string& host) {
    change(*this, "REPLACE INTO allowed_hosts VALUES (?, ?)", {job, host});
}

Strings Board::allowed_hosts(const JobId& job) {
    return load_column<std::string>(
        database_.run("SELECT host FROM allowed_hosts WHERE job IN ('', ?)", {job}));
}

void attach(Board& board, const JobId& job, const Attachment& attachment) {
    board.database().run("INSERT INTO attachments VALUES (?, ?, CAST(? AS BLOB))",
                         {job, attachment.name, attachment.content});
}

std::vector<Attachment> attachments(Board& board, const JobId& job) {
    std::vector<Attachment> found;
    for (const Row& row :
         board.database().run("SELECT name, content FROM attachments WHERE job = ? ORDER BY rowid", {job})) {
        found.push_back({std::get<std::string>(row.at(0)), std::get<std::string>(row.at(1))});
    }
    return found;
}

} // namespace loops::board
