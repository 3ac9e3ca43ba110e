#include "base/secrets.h"
#include "board/ledger.h"
#include "scratch.h"

#include <random>

using namespace loops;

namespace {

struct BoardFixture {
    Scratch scratch;
    board::Board board{scratch.path / "board.db"};
    Time now{1h};
    Task task{.id = "t", .job = "j", .title = "Robert'); DROP TABLE tasks;--", .depends_on = {"z", "a"}};

    BoardFixture() {
        board.save(Job{.id = "j", .options = {.verify = "", .sandbox = {.timeout = 5s}}}, now);
        board.save(task, now);
    }
};

TEST_CASE_FIXTURE(BoardFixture,
                  "a landing keeps its place and its candidate, and goes when its task moves on") {
    Task later{.id = "u", .job = "j", .phase = Landing{}};
    Task earlier{.id = "v", .job = "j", .phase = Landing{.follow_up = {{{.title = "Child"}}}}};
    board.save(earlier, now);
    board.save(later, now);
    std::get<Landing>(earlier.phase).candidate = Candidate{"tip", "merged", Standing::testing};
    board.save(earlier, now);

    const Task stored = board.task("v").value();
    CHECK(stored.step() == Step::verifying);
    CHECK(stored.landing()->serial < board.task("u")->landing()->serial);
    CHECK(stored.landing()->candidate->onto == "tip");
    CHECK(stored.landing()->follow_up.children.at(0).title == "Child");

    earlier.phase = phase::Blocked{.finished_run = FollowUp{.run_again = true}};
    board.save(earlier, now);
    CHECK(std::get<phase::Blocked>(board.task("v")->phase).finished_run->run_again);
    CHECK(board.database().integer("SELECT count(*) FROM landings") == 1);
}

} // namespace

TEST_CASE_FIXTURE(BoardFixture, "a connection that found the board busy goes on working") {
    board.database().run("PRAGMA busy_timeout = 0");
    board::Board other(scratch.path / "board.db");
    other.write([&] { CHECK_THROWS(board.set_paused(true)); });
    CHECK_NOTHROW(board.read([&] { CHECK_FALSE(board.paused()); }));
}

TEST_CASE_FIXTURE(BoardFixture, "cards come back as they were saved") {
    CHECK(board.task("t")->title == task.title);
    CHECK(board.task("t")->depends_on == task.depends_on);
    CHECK(board.task("t")->created_at == now);
    CHECK(board.job("j")->options.verify == "");
    CHECK_FALSE(board.job("j")->options.setup);
    CHECK(board.job("j")->options.sandbox.timeout == 5s);
}

TEST_CASE_FIXTURE(BoardFixture, "a legal move is written to the history, and any other is refused") {
    task.phase = phase::Done{};
    CHECK_THROWS_WITH(board.save(task, now), "t cannot go from todo to done");
    CHECK(board.task("t")->state() == TaskState::todo);
    task.phase = phase::Ready{};
    board.save(task, now, "free");
    const auto history = board.history("j", "t");
    REQUIRE(history.size() == 2);
    CHECK(history[1].from + history[1].to + history[1].reason == "todoreadyfree");
}

TEST_CASE_FIXTURE(BoardFixture, "invariant 2: a task has one live attempt at most") {
    board.save(Attempt{.id = "a", .job = "j", .task = "t"});
    CHECK_THROWS(board.save(Attempt{.id = "b", .job = "j", .task = "t"}));
}

TEST_CASE_FIXTURE(BoardFixture, "invariant 7: secrets are masked before they are stored") {
    remember_secret("hunter2hunter2");
    task.report.summary = "it is hunter2hunter2";
    board.save(task, now);
    board.add(Comment{.job = "j", .body = task.report.summary});
    CHECK(board.task("t")->report.summary == "it is [secret]");
    CHECK(board.comments("j", "t").at(0).body == "it is [secret]");
}

TEST_CASE_FIXTURE(BoardFixture, "the open work follows changes from another connection") {
    OpenWork work;
    board.refresh(work);
    board::Board other(scratch.path / "board.db");
    task.phase = phase::Ready{};
    other.save(task, now);
    other.save(Task{.id = "u", .job = "j"}, now);
    CHECK(board.refresh(work).tasks.size() == 2);
    REQUIRE(work.job("j")->tasks.size() == 2);
    CHECK(work.job("j")->task(task.id)->state() == TaskState::ready);

    other.save(Job{.id = "k"}, now);
    const Touched touched = board.refresh(work);
    CHECK(touched.jobs == std::vector<JobId>{"k"});
    CHECK((touched.tasks.empty() && !touched.everything));
    other.remove_job("k");
    CHECK(board.refresh(work).everything);
    CHECK(work.job("k") == nullptr);

    other.save(Job{.id = "j", .state = JobState::cancelled}, now);
    board.refresh(work);
    CHECK(work.jobs.empty());
}

TEST_CASE_FIXTURE(BoardFixture, "a reservation counts as spend only once it is charged") {
    board::Ledger ledger(board);
    ledger.save({.job = "j", .task = "t", .usage = {.input = 5}, .usd = 2});
    ledger.save({.job = "j", .charge = Charge::metered, .usage = {.output = 7}});
    CHECK(ledger.reserved({.job = "j"}).usd == 2);
    CHECK(ledger.settled({.job = "j"}).usd == 0);
    CHECK(ledger.settled({.job = "j"}).unpriced == 1);
    ledger.charge_reservations();
    CHECK(ledger.settled({}).usage.total() == 12);
    CHECK(ledger.settled_by(board::Grouping::task, {})["t"].estimated == 1);
}

TEST_CASE_FIXTURE(BoardFixture, "a board from a later release is refused") {
    board.database().run("PRAGMA user_version = 99");
    CHECK_THROWS_WITH(board::Board(scratch.path / "board.db"), doctest::Contains("upgrade Agent Loops"));
}

TEST_CASE_FIXTURE(BoardFixture, "running totals agree with a fresh sum, in whatever order calls end") {
    board::Ledger ledger(board);
    board::RunningTotals totals;
    std::mt19937 dice(7);
    std::vector<Call> open;
    const std::vector<board::Scope> scopes{
        {}, {.job = "j0"}, {.job = "j1", .task = "t1"}, {.since = now + 100s}};
    board.write([&] {
        for (int step = 0; step < 600; ++step) {
            if (open.empty() || dice() % 5 < 2) {
                Call& call = open.emplace_back(Call{.job = dice() % 2 == 0 ? "j0" : "j1",
                                                    .task = dice() % 2 == 0 ? "t0" : "t1",
                                                    .usage = {.input = 1000},
                                                    .at = now + step * 1s});
                call.serial = ledger.save(call);
            } else {
                std::swap(open[dice() % open.size()], open.back());
                Call& call = open.back();
                call.charge = Charge::metered;
                call.usage = {step, 1, 2, 3, 4};
                call.usd = step;
                dice() % 4 == 0 ? ledger.remove(call.serial) : void(ledger.save(call));
                open.pop_back();
            }
            const board::Scope& scope = scopes[dice() % scopes.size()];
            const Spend running = totals.settled(ledger, scope);
            const Spend fresh = ledger.settled(scope);
            REQUIRE(std::tie(running.usd, running.usage, running.calls) ==
                    std::tie(fresh.usd, fresh.usage, fresh.calls));
        }
    });
    CHECK(ledger.settled({}).calls > 100);
}
