#include "board/migrations.h"
#include "board/format_2.h"

#include <array>

namespace loops::board {
namespace {

// Times are milliseconds since 1970. `detail` is a JSON object of the fields that no query needs.
// `revision` is the board's own at the row's latest change, so a reader can fetch only what is new.
constexpr const char* format_1 = R"sql(
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE jobs (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    title TEXT NOT NULL, state TEXT NOT NULL, archived INTEGER NOT NULL,
    changed_at INTEGER NOT NULL, detail TEXT NOT NULL, revision INTEGER NOT NULL);
CREATE INDEX jobs_by_state ON jobs (state, archived, changed_at);
CREATE INDEX jobs_by_change ON jobs (changed_at);
CREATE INDEX jobs_by_name ON jobs (name);
CREATE INDEX jobs_by_revision ON jobs (revision);

CREATE TABLE tasks (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, parent TEXT NOT NULL,
    title TEXT NOT NULL, role TEXT NOT NULL, state TEXT NOT NULL, phase TEXT NOT NULL,
    detail TEXT NOT NULL, revision INTEGER NOT NULL);
CREATE INDEX tasks_by_job ON tasks (job, parent);
CREATE INDEX tasks_by_revision ON tasks (revision);

CREATE TABLE dependencies (
    task TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE, position INTEGER NOT NULL,
    needs TEXT NOT NULL, PRIMARY KEY (task, position)) WITHOUT ROWID;

CREATE TABLE attempts (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, task TEXT NOT NULL,
    kind TEXT NOT NULL, role TEXT NOT NULL, state TEXT NOT NULL, started_at INTEGER NOT NULL,
    detail TEXT NOT NULL);
CREATE INDEX attempts_by_owner ON attempts (job, task);
CREATE INDEX attempts_by_start ON attempts (started_at);
CREATE INDEX open_attempts ON attempts (serial) WHERE state != 'closed';
-- Invariant 2.
CREATE UNIQUE INDEX one_live_attempt ON attempts (job, task) WHERE state IN ('starting', 'running');

CREATE TABLE comments (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, task TEXT NOT NULL,
    author TEXT NOT NULL, body TEXT NOT NULL, at INTEGER NOT NULL);
CREATE INDEX comments_by_owner ON comments (job, task);

CREATE TABLE history (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, task TEXT NOT NULL,
    from_state TEXT NOT NULL, to_state TEXT NOT NULL, reason TEXT NOT NULL, at INTEGER NOT NULL);
CREATE INDEX history_by_owner ON history (job, task);

CREATE TABLE incidents (
    attempt TEXT NOT NULL REFERENCES attempts (id) ON DELETE CASCADE, kind TEXT NOT NULL,
    subject TEXT NOT NULL, reason TEXT NOT NULL, command TEXT NOT NULL, at INTEGER NOT NULL,
    PRIMARY KEY (attempt, kind, subject)) WITHOUT ROWID;

CREATE TABLE pauses (
    subject TEXT PRIMARY KEY, trouble TEXT NOT NULL, reason TEXT NOT NULL, command TEXT NOT NULL,
    failures INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL) WITHOUT ROWID;

-- From `loops allow`. An empty job means every job.
CREATE TABLE allowed_hosts (job TEXT NOT NULL, host TEXT NOT NULL, PRIMARY KEY (job, host)) WITHOUT ROWID;

-- Spend outlives its job, so that removing a job never frees the day's budget.
CREATE TABLE calls (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT NOT NULL, task TEXT NOT NULL,
    attempt TEXT NOT NULL, role TEXT NOT NULL, model TEXT NOT NULL, charge TEXT NOT NULL,
    input INTEGER NOT NULL, output INTEGER NOT NULL, cache_write INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL, cache_read INTEGER NOT NULL, usd REAL, at INTEGER NOT NULL);
CREATE INDEX calls_by_owner ON calls (job, task);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX reserved_calls ON calls (serial) WHERE charge = 'reserved';

-- `receiver` is a hash, because a webhook's URL is a secret.
CREATE TABLE outbox (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, receiver TEXT NOT NULL, kind TEXT NOT NULL,
    job TEXT NOT NULL, task TEXT NOT NULL, title TEXT NOT NULL, reason TEXT NOT NULL,
    command TEXT NOT NULL, at INTEGER NOT NULL, failure TEXT NOT NULL DEFAULT '');
CREATE INDEX outbox_by_receiver ON outbox (receiver);

CREATE TABLE standings (
    key TEXT PRIMARY KEY, kind TEXT NOT NULL, reason TEXT NOT NULL, command TEXT NOT NULL,
    since INTEGER NOT NULL, gone_at INTEGER NOT NULL, told INTEGER NOT NULL) WITHOUT ROWID;

-- One row for each card of a pruned job, and the paths that such jobs still have on the disk.
CREATE TABLE pruned (
    id TEXT PRIMARY KEY, job TEXT NOT NULL, name TEXT NOT NULL, title TEXT NOT NULL,
    branch TEXT NOT NULL, at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE litter (path TEXT PRIMARY KEY) WITHOUT ROWID;
)sql";

} // namespace

std::span<const char* const> migrations() {
    static constexpr std::array steps{format_1, format_2};
    return steps;
}

} // namespace loops::board
