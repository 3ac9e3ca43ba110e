#include "board/ledger.h"

#include "board/values.h"

#include <fmt/core.h>

namespace loops::board {
namespace {

/// The calls in `scope` that meet `condition`. `rest` ends the statement.
std::vector<Row> select_calls(Database& database, std::string_view columns, std::string condition,
                              const Scope& scope, std::string_view rest) {
    Row keys;
    const auto narrow = [&](bool wanted, const char* test, Value key) {
        if (wanted) {
            condition.append(" AND ").append(test);
            keys.push_back(std::move(key));
        }
    };
    narrow(!scope.job.empty(), "job = ?", scope.job);
    narrow(!scope.task.empty(), "task = ?", scope.task);
    narrow(!scope.attempt.empty(), "attempt = ?", scope.attempt);
    narrow(scope.since != Time{}, "at >= ?", stored(scope.since));
    return database.run(fmt::format("SELECT {} FROM calls WHERE {} {}", columns, condition, rest), keys);
}

std::map<std::string, Spend> sums(Database& database, std::string_view key, const char* condition,
                                  const Scope& scope) {
    const std::string columns =
        fmt::format("{}, total(usd), sum(input), sum(output), sum(cache_write), sum(cache_write_1h),"
                    " sum(cache_read), count(*), sum(charge = 'estimated'), sum(usd IS NULL)",
                    key);
    std::map<std::string, Spend> groups;
    for (const Row& row : select_calls(database, columns, condition, scope, "GROUP BY 1")) {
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

Spend Ledger::settled(const Scope& scope) {
    return sums(board_.database(), "''", "charge != 'reserved'", scope)[""];
}

std::map<std::string, Spend> Ledger::settled_by(Grouping grouping, const Scope& scope) {
    return sums(board_.database(), name_of(grouping), "charge != 'reserved'", scope);
}

Spend Ledger::reserved(const Scope& scope) {
    return sums(board_.database(), "''", "charge = 'reserved'", scope)[""];
}

std::vector<Call> Ledger::calls(const Scope& scope) {
    return load_all<Call>(select_calls(board_.database(), "*", "1", scope, "ORDER BY serial"),
                          [](const Row& row, Call& call) {
                              Usage& usage = call.usage;
                              load_row(row, call.serial, call.job, call.task, call.attempt, call.role,
                                       call.model, call.charge, usage.input, usage.output, usage.cache_write,
                                       usage.cache_write_1h, usage.cache_read, call.usd, call.at);
                          });
}

} // namespace loops::board
