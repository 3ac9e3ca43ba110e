#pragma once

#include "base/files.h"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <variant>
#include <vector>

namespace SQLite { // NOLINT(readability-identifier-naming)
class Database;
class Statement;
} // namespace SQLite

namespace loops::board {

using Value = std::variant<std::monostate, std::int64_t, double, std::string>;
using Row = std::vector<Value>;

/// One connection to board.db, for one thread at a time. Every failure is thrown.
class Database {
public:
    /// Makes the file if need be, and brings it to the current format.
    explicit Database(const fs::path& file);
    ~Database();

    /// Runs one statement, which is kept prepared. Values only ever travel as `parameters`.
    std::vector<Row> run(const std::string& sql, const Row& parameters = {});

    /// The first value of the first row, or 0.
    std::int64_t integer(const std::string& sql, const Row& parameters = {});

    /// Runs `work` in one immediate transaction, which rolls back if it throws. Nests.
    void write(const std::function<void()>& work);

    /// Runs `work` on one consistent view.
    void read(const std::function<void()>& work);

    /// Writes a consistent copy to a file that does not exist yet.
    void copy_to(const fs::path& file);

private:
    void transact(const char* begin, const std::function<void()>& work);

    std::unique_ptr<SQLite::Database> connection_;
    std::map<std::string, std::unique_ptr<SQLite::Statement>> statements_;
    int depth_ = 0;
};

} // namespace loops::board
