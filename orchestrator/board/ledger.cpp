#include "board/ledger.h"

#include "board/values.h"
#include "policy/spend/budget.h"

#include <fmt/core.h>

namespace loops::board {
namespace {

constexpr std::size_t most_running_totals = 200;
constexpr std::int64_t no_end = std::numeric_limits<std::int64_t>::max();

/// What follows `FROM calls`, up to the end of a first condition.
struct Selection {
    std::string text;
    Row keys;
};

Selection all_settled() { return {"WHERE charge != 'reserved'"}; }

/// The selected calls that are in `scope`. `rest` ends the statement.
std::vector<Row> select_calls(Database& database, std::string_view columns, Selection selection,
                              const Scope& scope, std::string_view rest) {
    const auto narrow = [&](bool wanted, const char* test, Value key) {
        if (wanted) {
            selection.text.append(" AND ").append(test);
            selection.keys.push_back(std::move(key));
        }
    };
    narrow(!scope.job.empty(), "job = ?", scope.job);
    narrow(!scope.task.empty(), "task = ?", scope.task);
    narrow(!scope.attempt.empty(), "attempt = ?", scope.attempt);
    narrow(scope.since != Time{}, "at >= ?", stored(scope.since));
    narrow(scope.until != Time{}, "at < ?", stored(scope.until));
    return database.run(fmt::format("SELECT {} FROM calls {} {}", columns, selection.text, rest),
                        selection.keys);
}

std::map<std::string, Spend> sums(Database& database, std::string_view key, Selection selection,
                                  const Scope& scope) {
    const std::string columns =
        fmt::format("{}, total(usd), sum(input), sum(output), sum(cache_write), sum(cache_write_1h),"
                    " sum(cache_read), count(*), sum(charge = 'estimated'), sum(usd IS NULL)",
                    key);
    std::map<std::string, Spend> groups;
    for (const Row& row : select_calls(database, columns, std::move(selection), scope, "GROUP BY 1")) {
        std::string name;
        Spend spend;
        Usage& usage = spend.usage;
        load_row(row, name, spend.usd, usage.input, usage.output, usage.cache_write, usage.cache_write_1h,
                 usage.cache_read, spend.calls, spend.estimated, spend.unpriced);
        groups[name] = spend;
    }
    return groups;
}

} // namespace

Scope budget_day(Time now, const Budget& budget) {
    return {.since = policy::day_start(now, budget), .until = policy::next_day_start(now, budget)};
}

std::int64_t Ledger::save(const Call& call) {
    const Usage& usage = call.usage;
    Row row = row_of(call.serial, call.job, call.task, call.attempt, call.role, call.model, call.charge,
                     usage.input, usage.output, usage.cache_write, usage.cache_write_1h, usage.cache_read,
                     call.usd, call.at);
    std::int64_t serial = 0;
    board_.write([&] {
        serial = board_.database().integer("REPLACE INTO calls VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, "
                                           "?, ?, ?, ?, ?) RETURNING serial",
                                           row);
        if (call.charge != Charge::reserved) {
            board_.touch();
        }
    });
    return serial;
}

void Ledger::remove(std::int64_t serial) {
    board_.database().run("DELETE FROM calls WHERE serial = ?", {serial});
}

void Ledger::charge_reservations() {
    board_.write([&] {
        board_.database().run("UPDATE calls SET charge = 'estimated' WHERE charge = 'reserved'");
        board_.touch();
    });
}

Spend Ledger::settled(const Scope& scope) { return sums(board_.database(), "''", all_settled(), scope)[""]; }

std::map<std::string, Spend> Ledger::settled_by(Grouping grouping, const Scope& scope) {
    return sums(board_.database(), name_of(grouping), all_settled(), scope);
}

Spend Ledger::reserved(const Scope& scope) {
    return sums(board_.database(), "''", {"INDEXED BY reserved_calls WHERE charge = 'reserved'"}, scope)[""];
}

std::int64_t Ledger::frontier() {
    return board_.database().integer(
        "SELECT coalesce((SELECT min(serial) FROM calls INDEXED BY reserved_calls WHERE charge = 'reserved'),"
        " (SELECT max(serial) + 1 FROM calls), 0)");
}

Spend Ledger::settled_below(std::int64_t frontier, const Scope& scope) {
    // The plus keeps SQLite to the scope's index.
    return sums(board_.database(), "''", {"WHERE +serial < ?", {frontier}}, scope)[""];
}

Spend Ledger::settled_between(std::int64_t from, std::int64_t until, const Scope& scope) {
    return sums(board_.database(), "''",
                {"NOT INDEXED WHERE serial >= ? AND serial < ? AND charge != 'reserved'", {from, until}},
                scope)[""];
}

std::vector<Call> Ledger::calls(const Scope& scope) {
    return load_all<Call>(select_calls(board_.database(), "*", {"WHERE 1"}, scope, "ORDER BY serial"),
                          [](const Row& row, Call& call) {
                              Usage& usage = call.usage;
                              load_row(row, call.serial, call.job, call.task, call.attempt, call.role,
                                       call.model, call.charge, usage.input, usage.output, usage.cache_write,
                                       usage.cache_write_1h, usage.cache_read, call.usd, call.at);
                          });
}

Spend RunningTotals::settled(Ledger& ledger, const Scope& scope) {
    const auto known = totals_.find(scope);
    // A settlement that was rolled back is made again, so what has been counted stays counted.
    const std::int64_t frontier =
        std::max(ledger.frontier(), known == totals_.end() ? 0 : known->second.frontier);
    Spend below = known == totals_.end() ? ledger.settled_below(frontier, scope) : known->second.below;
    if (known != totals_.end()) {
        below += ledger.settled_between(known->second.frontier, frontier, scope);
    }
    if (totals_.size() >= most_running_totals) {
        totals_.clear();
    }
    totals_[scope] = {frontier, below};
    return below += ledger.settled_between(frontier, no_end, scope);
}

} // namespace loops::board
