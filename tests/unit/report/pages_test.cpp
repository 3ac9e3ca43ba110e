#include "board/ledger.h"
#include "report/pages.h"
#include "report/summary.h"
#include "scratch.h"

using namespace loops;

namespace {

std::string page_of(board::Board& board, Time now) {
    OpenWork open;
    board.refresh(open);
    return report::board_page(board, open, {}, now);
}

} // namespace

TEST_CASE("of many open jobs the board shows the oldest and those at work, and all that need a person") {
    const Scratch scratch;
    board::Board board(scratch.path / "board.db");
    board.write([&] {
        for (int i = 0; i < 30; ++i) {
            const std::string id = "j" + std::to_string(i);
            board.save(
                Job{.id = JobId(id), .title = id, .state = i == 28 ? JobState::blocked : JobState::running},
                {});
        }
    });
    board.save(Attempt{.id = "a", .job = "j29"});
    const std::string page = page_of(board, wall_time());
    for (const char* part : {"**j28**", "### j0", "### j18", "### j29", "10 more open jobs"}) {
        CHECK_MESSAGE(contains(page, part), std::string(part), " in ", page);
    }
    CHECK_FALSE(contains(page, "### j19"));
}

TEST_CASE("the board leads with what needs a person, and ends with review and spend") {
    const Scratch scratch;
    board::Board board(scratch.path / "board.db");
    const Time now = wall_time();
    board.save(Job{.id = "j", .title = "Open", .state = JobState::running}, now);
    board.save(Task{.id = "t",
                    .job = "j",
                    .title = "Ask",
                    .phase = phase::Blocked{},
                    .why = {"Which port?", {ActionKind::answer, "t"}},
                    .report = {.notes = {"big.bin: too large"}}},
               now);
    board.save(Attempt{.id = "a", .job = "j", .task = "t"});
    board.add(Incident{.attempt = "a", .subject = "example.org"});
    board.save(
        Job{.id = "d", .title = "Changed", .state = JobState::done, .branch = {.base = "1", .tip = "2"}},
        now);
    board.save(
        Job{.id = "e", .title = "Untouched", .state = JobState::done, .branch = {.base = "1", .tip = "1"}},
        now);
    board.set_paused(true);
    board::Ledger(board).save({.job = "j", .task = "t", .charge = Charge::metered, .usd = 1.5, .at = now});

    const std::string page = page_of(board, now);
    std::size_t at = 0;
    for (const char* part :
         {"## Needs you", "Which port?", "`loops unblock t -m \"...\"`", "`loops resume`", "### Open",
          "$1.50 of $20.00", "**Not checked:**", "big.bin", "`loops allow example.org --job j`", "```mermaid",
          "## Ready for review", "Changed", "**Not checked:**", "$1.50 of $50.00"}) {
        at = page.find(part, at);
        REQUIRE_MESSAGE(at != std::string::npos, std::string(part), " in ", page);
    }
    CHECK_FALSE(contains(page, "Untouched"));
    board.allow_host("", "example.org");
    CHECK_FALSE(contains(page_of(board, now), "loops allow"));
}

TEST_CASE("the summary claims only the checks that passed on the branch") {
    Config config;
    config.roles["qa"].kind = RoleKind::checker;
    report::SummaryInput input;
    input.work.job = {.id = "j",
                      .body = "Do it",
                      .options = {.verify = "make", .until = "goal"},
                      .branch = {.base = "b0", .tip = "c2"}};
    input.work.tasks = {{.id = "t",
                         .title = "Make",
                         .phase = phase::Done{},
                         .work = {.landed = {"c2"}},
                         .report = {.assumptions = {"port 80"}}},
                        {.id = "q", .title = "Review", .phase = phase::Skipped{}}};
    const auto check = [](const char* commit, Outcome outcome) {
        return Attempt{.task = "t",
                       .kind = AttemptKind::verify,
                       .command = "make",
                       .commit = commit,
                       .outcome = outcome};
    };
    input.attempts = {
        check("c0", Outcome::failed),
        check("c1", Outcome::done),
        check("c2", Outcome::done),
        {.kind = AttemptKind::probe, .command = "make", .commit = "p1", .outcome = Outcome::done},
        {.task = "q",
         .role = "qa",
         .commit = "c2",
         .outcome = Outcome::changes_requested,
         .summary = "No test"}};
    const std::string text = report::summary_text(input, config);
    for (const char* part :
         {"> Do it", "`c2`, passed `make`", "**has not passed** `goal`", "`c2` (Make) passed `make`",
          "**asked for changes to** `c2`: No test", "Make: port 80", "Review is **skipped**"}) {
        CHECK_MESSAGE(contains(text, part), std::string(part), " in ", text);
    }
    CHECK_FALSE(contains(text, "`c0`"));
    CHECK_FALSE(contains(text, "`c1`"));
    CHECK_FALSE(contains(text, "`p1`"));

    input.work.job.options = {};
    CHECK(contains(report::summary_text(input, config), "**Not checked:**"));
}
