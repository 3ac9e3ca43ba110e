#include "board/board.h"
#include "board/migrations.h"
#include "scratch.h"

#include <SQLiteCpp/Database.h>
#include <array>

using namespace loops;
using namespace loops::board;

/// A board that `fill` wrote in format 1.
static std::unique_ptr<Board> migrated(const Scratch& scratch,
                                       const std::function<void(SQLite::Database&)>& fill) {
    const fs::path file = scratch.path / "board.db";
    SQLite::Database released(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    upgrade(released, file, migrations().first(1));
    fill(released);
    return std::make_unique<Board>(file);
}

TEST_CASE("a board of format 1 opens whole, and then takes attachments") {
    const Scratch scratch;
    const auto opened = migrated(scratch, [](SQLite::Database& released) {
        released.exec(R"(INSERT INTO jobs VALUES (1, 'j', '', 'Old', 'running', 0, 0, '{"body": "Kept"}', 1);
            INSERT INTO tasks VALUES (1, 't', 'j', '', 'A', 'backend', 'ready', 'none', '{"work": "abc"}', 1))");
    });
    Board& board = *opened;
    const std::string bytes("\x89\0\xFF", 3);
    attach(board, "j", {"a.png", bytes});

    CHECK(board.job("j")->body == "Kept");
    CHECK((board.task("t")->work.head == "abc" && !board.task("t")->work.set_aside));
    CHECK(attachments(board, "j").at(0).content == bytes);
    board.remove_job("j");
    CHECK(attachments(board, "j").empty());
}

TEST_CASE("each command of format 1 becomes the action that it spelt out") {
    const Scratch scratch;
    const Strings commands{"loops retry t",
                           R"(loops unblock t -m "...")",
                           "loops approve j",
                           "loops cancel j",
                           "loops sync j",
                           "loops budget j 40",
                           "loops budget t 2000000 --tokens",
                           "loops allow pypi.example --job j",
                           "loops allow '[fd00::1]:8080' --job j",
                           "loops assign t ROLE",
                           "loops assign t ROLE && loops retry t",
                           "loops doctor",
                           "loops gc",
                           "loops resume",
                           ""};
    const auto board = migrated(scratch, [&](SQLite::Database& released) {
        released.exec("INSERT INTO jobs VALUES (1, 'j', '', '', 'running', 0, 0, '{}', 1)");
        for (const std::string& command : commands) {
            SQLite::Statement insert(released,
                                     "INSERT INTO tasks VALUES (NULL, ?1, 'j', '', '', '', 'blocked', "
                                     "'none', json_object('why', json_object('command', ?1)), 1)");
            insert.bind(1, command);
            insert.exec();
        }
    });
    for (const std::string& command : commands) {
        CHECK(board->task(TaskId(command))->why.command() == command);
    }
}

TEST_CASE("the fields of format 1 that had two meanings go to the right one") {
    const Scratch scratch;
    const auto board = migrated(scratch, [](SQLite::Database& released) {
        released.exec(R"(
            INSERT INTO jobs VALUES (1, 'j', '', '', 'blocked', 0, 0, '{"stage": "working", "hold": "tasks", "tip": "c1",
                "why": {"reason": "task a gave up; also, the push failed"}}', 1),
                (2, 'k', '', '', 'triage', 0, 0, '{"stage": "planning", "strikes": 2}', 1),
                (3, 'l', '', '', 'blocked', 0, 0, '{"hold": "tasks", "why": {"reason": "Port; also, host?"}}', 1);
            INSERT INTO tasks VALUES
                (1, 'lead', 'j', '', '', '', 'todo', 'none', '{"origin": "lead", "runs": 4, "rounds": 2}', 1),
                (2, 'qa', 'j', '', '', '', 'running', 'waiting_to_land', '{"runs": 1, "rounds": 1, "changed_at": 1,
                    "returned": [{"title": "Fix"}], "assumptions": ["x", "Decided without a person: Which?"]}', 1),
                (3, 'merge', 'j', '', '', '', 'running', 'advancing', '{"origin": "merge", "changed_at": 2,
                    "incoming": "c2", "moves_base": true, "candidate": "c3"}', 1),
                (4, 'asks', 'l', '', '', '', 'blocked', 'none', '{"why": {"reason": "Port; also, host?"}}', 1);
            INSERT INTO attempts VALUES (1, 'a', 'j', 'qa', 'agent', '', 'running', 0, '{}');
            INSERT INTO incidents VALUES ('a', 'budget', 'j', 'spent', 'loops budget j 40', 0))");
    });
    CHECK(board->job("j")->why.kind == HoldKind::tasks);
    CHECK(board->job("j")->branch.obstacle == "the push failed");
    CHECK(board->job("l")->branch.obstacle.empty());
    CHECK(board->job("k")->tries.plans == 2);
    const std::vector<Task> tasks = board->tasks("j");
    CHECK((tasks[0].lead->iterations == 4 && tasks[0].lead->idle_iterations == 2 &&
           tasks[0].tries.free_runs == 0));
    CHECK((!tasks[1].lead && !tasks[1].work.incoming && tasks[1].tries.rounds == 1));
    CHECK(tasks[1].report.decided_alone == Strings{"Which?"});
    CHECK(tasks[1].landing()->follow_up.children.at(0).title == "Fix");
    CHECK((tasks[2].step() == Step::advancing && tasks[2].landing()->serial < tasks[1].landing()->serial));
    CHECK((tasks[2].landing()->candidate->onto == "c1" && tasks[2].landing()->candidate->commit == "c3"));
    CHECK((tasks[2].work.incoming->commit == "c2" && tasks[2].work.incoming->is_base));
    CHECK(board->incidents("a").at(0).why ==
          Hold{"spent", {ActionKind::budget, "j", "40"}, HoldKind::budget});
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
