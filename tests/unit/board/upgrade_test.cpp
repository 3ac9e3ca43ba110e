#include "board/attachments.h"
#include "board/migrations.h"
#include "scratch.h"

#include <SQLiteCpp/Database.h>
#include <array>

using namespace loops;
using namespace loops::board;

TEST_CASE("a board of format 1 opens whole, and then takes attachments") {
    const Scratch scratch;
    const fs::path file = scratch.path / "board.db";
    {
        SQLite::Database released(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
        upgrade(released, file, migrations().first(1));
        released.exec(R"(INSERT INTO jobs VALUES (1, 'j', '', 'Old', 'running', 0, 0, '{"body": "Kept"}', 1);
            INSERT INTO tasks VALUES (1, 't', 'j', '', 'A', 'backend', 'ready', 'none', '{"work": "abc"}', 1))");
    }

    Board board(file);
    const std::string bytes("\x89\0\xFF", 3);
    attach(board, "j", {"a.png", bytes});

    CHECK(board.job("j")->body == "Kept");
    CHECK((board.task("t")->work == "abc" && !board.task("t")->set_aside));
    CHECK(attachments(board, "j").at(0).content == bytes);
    board.remove_job("j");
    CHECK(attachments(board, "j").empty());
}

TEST_CASE("a migration takes a backup first, and a failed one changes nothing") {
    const Scratch scratch;
    const fs::path file = scratch.path / "board.db";
    const fs::path backup = scratch.path / "board.db.format-1";
    SQLite::Database connection(file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    const std::array steps{"CREATE TABLE notes (text); INSERT INTO notes VALUES ('old')",
                           "UPDATE notes SET text = 'new'", "not SQL"};
    const auto content = [](SQLite::Database& database) {
        return database.execAndGet("SELECT user_version || text FROM notes, pragma_user_version").getString();
    };
    board::upgrade(connection, file, std::span(steps).first(1));
    CHECK_FALSE(fs::exists(backup));

    CHECK_THROWS(board::upgrade(connection, file, steps));
    CHECK(content(connection) == "1old");
    CHECK(fs::exists(backup));

    board::upgrade(connection, file, std::span(steps).first(2));
    SQLite::Database copy(backup.string());
    CHECK(content(connection) == "2new");
    CHECK(content(copy) == "1old");
}
