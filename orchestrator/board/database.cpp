#include "board/database.h"

#include "base/lock.h"
#include "board/migrations.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>
#include <SQLiteCpp/Transaction.h>
#include <fmt/core.h>
#include <sys/stat.h>

namespace loops::board {
namespace {

constexpr int busy_timeout_ms = 30'000;

void bind_value(SQLite::Statement& statement, int index, const Value& value) {
    std::visit(
        [&]<typename T>(const T& held) {
            if constexpr (std::is_same_v<T, std::monostate>) {
                statement.bind(index);
            } else {
                statement.bind(index, held);
            }
        },
        value);
}

Value column_value(const SQLite::Column& column) {
    if (column.isInteger()) {
        return std::int64_t{column.getInt64()};
    }
    if (column.isFloat()) {
        return column.getDouble();
    }
    return column.isNull() ? Value() : Value(column.getString());
}

} // namespace

Database::Database(const fs::path& file) {
    // SQLite would make it 0644, which shuts out the daemon's group. An existing one is left alone.
    mknod(file.c_str(), S_IFREG | 0660, 0);
    try {
        connection_ =
            std::make_unique<SQLite::Database>(file.string(), SQLite::OPEN_READWRITE, busy_timeout_ms);
        connection_->exec("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
                          "PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 8388608");
        upgrade(*connection_, file, migrations());
    } catch (const SQLite::Exception& error) {
        throw Error(fmt::format("cannot open the board {}: {}", file.string(), error.what()));
    }
}

Database::~Database() = default;

void upgrade(SQLite::Database& connection, const fs::path& file, std::span<const char* const> steps) {
    const std::int64_t latest = std::ssize(steps);
    const auto stored_format = [&] { return connection.execAndGet("PRAGMA user_version").getInt64(); };
    if (stored_format() == latest) {
        return;
    }
    // Switching to WAL does not wait for other connections, so take turns.
    const Fd turn = lock_folder(file.parent_path());
    const std::int64_t found = stored_format();
    if (found > latest) {
        throw Error(fmt::format("{} has format {}, and this release reads up to {}: upgrade Agent Loops",
                                file.string(), found, latest));
    }
    if (found > 0 && found < latest) {
        const fs::path backup = fmt::format("{}.format-{}", file.string(), found);
        fs::remove(backup);
        SQLite::Statement copy(connection, "VACUUM INTO ?");
        copy.bind(1, backup.string());
        copy.exec();
    }
    connection.exec("PRAGMA journal_mode = WAL");
    SQLite::Transaction transaction(connection, SQLite::TransactionBehavior::IMMEDIATE);
    for (const char* step : steps.subspan(static_cast<std::size_t>(found))) {
        connection.exec(step);
    }
    connection.exec(fmt::format("PRAGMA user_version = {}", latest));
    transaction.commit();
}

std::vector<Row> Database::run(const std::string& sql, const Row& parameters) {
    auto& statement = statements_[sql];
    if (!statement) {
        statement = std::make_unique<SQLite::Statement>(*connection_, sql);
    }
    // A statement that found the board busy stays under way until it is reset, and blocks every commit.
    const auto reset = [](SQLite::Statement* used) { used->tryReset(); };
    const std::unique_ptr<SQLite::Statement, decltype(reset)> in_use(statement.get());
    for (int index = 1; const Value& value : parameters) {
        bind_value(*statement, index++, value);
    }
    std::vector<Row> rows;
    while (statement->executeStep()) {
        Row& row = rows.emplace_back();
        row.reserve(static_cast<std::size_t>(statement->getColumnCount()));
        for (int column = 0; column < statement->getColumnCount(); ++column) {
            row.push_back(column_value(statement->getColumn(column)));
        }
    }
    return rows;
}

std::int64_t Database::integer(const std::string& sql, const Row& parameters) {
    const auto rows = run(sql, parameters);
    const auto* value = rows.empty() ? nullptr : std::get_if<std::int64_t>(rows[0].data());
    return value == nullptr ? 0 : *value;
}

void Database::write(const std::function<void()>& work) { transact("BEGIN IMMEDIATE", work); }

void Database::read(const std::function<void()>& work) { transact("BEGIN", work); }

void Database::transact(const char* begin, const std::function<void()>& work) {
    const bool outermost = depth_ == 0;
    run(outermost ? begin : "SAVEPOINT part");
    ++depth_;
    try {
        work();
        run(outermost ? "COMMIT" : "RELEASE part");
        --depth_;
    } catch (...) {
        --depth_;
        // After a full disk SQLite has rolled back by itself, and this fails harmlessly.
        connection_->tryExec(outermost ? "ROLLBACK" : "ROLLBACK TO part; RELEASE part");
        throw;
    }
}

void Database::copy_to(const fs::path& file) { run("VACUUM INTO ?", {file.string()}); }

} // namespace loops::board
