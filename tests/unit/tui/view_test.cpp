#include "base/secrets.h"
#include "tui/actions.h"
#include "tui/draw.h"
#include "tui/input.h"
#include "tui/pages.h"
#include "tui/selection.h"

#include <doctest/doctest.h>
#include <random>

using namespace loops;
using namespace loops::tui;

namespace {

struct Room {
    Snapshot snapshot;
    State state;
    std::vector<Request> actions;

    Room() {
        views::JobView job{
            .job = {.id = "job234", .title = "夜の仕事 with a long title", .state = JobState::running}};
        job.tasks = {
            {{.id = "aaa234", .title = "Schema", .role = "db", .phase = phase::Done{}}},
            {{.id = "bbb234", .title = "Routes", .role = "backend", .phase = phase::Blocked{}}},
            {{.id = "ccc234", .title = "Pages 画面", .body = "one\ntwo", .role = "frontend"}},
        };
        snapshot.status.jobs = {job, {.job = {.id = "old234", .title = "Earlier", .state = JobState::done}}};
        snapshot.inbox = {
            {.key = "bbb234", .card = {"job234", "bbb234"}, .title = "Routes", .why = {"REST or RPC?"}}};
        snapshot.roles = {"backend", "db", "frontend"};
        settle(state, snapshot);
    }

    void hit(Key pressed) {
        if (const auto action = press(state, snapshot, pressed)) {
            actions.push_back(*action);
        }
    }
    void type(std::u32string_view keys) {
        std::ranges::for_each(keys, [&](Key pressed) { hit(pressed); });
    }
    void add_rows(int first, int last) {
        for (int number = first; number <= last; ++number) {
            add_text(snapshot.page, "row " + std::to_string(number) + '.', 50);
        }
    }
    [[nodiscard]] std::string screen() const {
        const Grid grid = draw(state, snapshot);
        std::string text;
        for (int y = 0; y < grid.size().height; ++y) {
            text += grid.row_text(y) + '\n';
        }
        return text;
    }
    [[nodiscard]] bool shows(std::string_view text) const { return contains(screen(), text); }
    [[nodiscard]] std::string listed() const {
        std::string items;
        for (const auto* view : listed_tasks(state, snapshot)) {
            items += view->task.id.front();
        }
        return items;
    }
};

} // namespace

TEST_CASE("text is measured, cut and wrapped in columns") {
    CHECK(width_of("a画e\u0301") == 4);
    CHECK(fitted("画面です", 6) == "画面… ");
    CHECK(fitted("画面です", 5) == "画面…");
    CHECK(fitted("画", 1) == "…");
    CHECK(wrapped("one two three\n\n画面です\n", 7) == Strings{"one two", "three", "", "画面で", "す"});
    CHECK(wrapped("", 7).empty());
}

TEST_CASE("no escape sequence, direction mark or secret gets into a cell") {
    remember_secret("a-secret-of-the-view");
    CHECK(trim(fitted("a\033[31mb\033]0;title\007c\u202ed\te a-secret-of-the-view", 40)) ==
          "abcd e [secret]");
    CHECK(join(wrapped("0123456 a-secret-of-the-view", 12), "") == "0123456 [secret]");
}

TEST_CASE_FIXTURE(Room, "the header tells of a daemon that is down and of a paused provider") {
    CHECK(shows("daemon up"));
    snapshot.daemon_is_up = false;
    snapshot.status.pauses = {{.subject = "anthropic", .reason = "no credit"}};
    CHECK(shows("The daemon is down"));
    CHECK(shows("Paused anthropic: no credit"));
    CHECK(shows("1/3 $0.00"));
}

TEST_CASE_FIXTURE(Room, "when the selected job leaves, the one that takes its place is selected") {
    auto& jobs = snapshot.status.jobs;
    jobs.resize(1);
    for (const char* id : {"job345", "job456", "job567"}) {
        jobs.emplace_back().job.id = JobId(id);
    }
    select(state, {"job456", ""});
    settle(state, snapshot);
    for (const char* next : {"job567", "job345"}) {
        jobs.erase(jobs.begin() + 2);
        settle(state, snapshot);
        CHECK(state.card.job == next);
    }
}

TEST_CASE_FIXTURE(Room, "an answer goes to the question that it was begun on, and survives a refusal") {
    type(U"ia");
    CHECK(shows("REST or RPC?"));
    snapshot.inbox = {{.key = "other", .card = {"job234", "ccc234"}}};
    settle(state, snapshot);
    type(U"RESX\x7fT 画\r");
    REQUIRE(actions.size() == 1);
    CHECK(actions[0].card.id() == "bbb234");
    CHECK(actions[0].text == "REST 画");
    refuse(state, actions[0], "too late");
    CHECK(shows("too late"));
    CHECK(shows("answer bbb234: REST 画"));
}

TEST_CASE_FIXTURE(Room, "cancel, skip and remove ask first, and only y agrees") {
    type(U"ljjx");
    CHECK(shows("Cancel task bbb234 (Routes)"));
    type(U"\rsnX\033/cancel\rq");
    CHECK(actions.empty());
    type(U"xyXy");
    REQUIRE(actions.size() == 2);
    CHECK(actions[0].card.id() == "bbb234");
    CHECK(actions[1].card.id() == "job234");
    type(U"/cancel ccc234\r");
    CHECK(shows("takes no text"));
}

TEST_CASE_FIXTURE(Room, "pasted text is never taken as keys") {
    const auto paste = [&] {
        hit(key::paste_begins);
        type(U"xy\rq");
        hit(key::paste_ends);
    };
    paste();
    type(U"b");
    paste();
    CHECK(actions.empty());
    hit(key::enter);
    CHECK(actions.at(0).text == "xy\nq");
}

TEST_CASE_FIXTURE(Room, "tasks are filtered, sorted and edited from their present text") {
    type(U"ostate\r");
    CHECK(listed() == "bca");
    type(U"Fopen END\r");
    CHECK(listed() == "bc");
    type(U"lGE\nthree\r");
    CHECK(actions.at(0).card.id() == "ccc234");
    CHECK(actions.at(0).text == "one\ntwo\nthree");
}

TEST_CASE_FIXTURE(Room, "the command line completes commands, ids and roles") {
    type(U"/g\tcc\t\r/ro\tf\t\r");
    CHECK(actions.at(0).verb == Verb::role);
    CHECK(actions.at(0).card.id() == "ccc234");
    CHECK(actions.at(0).text == "frontend");
    type(U"/re");
    CHECK(shows("reopen retry remove resume"));
    type(U"\r");
    CHECK(shows("names no one command"));
}

TEST_CASE_FIXTURE(Room, "a log is followed at its end, stays where it is scrolled to, and is searched") {
    add_rows(1, 100);
    type(U"2ll");
    CHECK(shows("row 100."));
    type(U"k");
    add_rows(101, 200);
    CHECK((shows("row 99.") && !shows("row 100.")));
    type(U"fROW 5\r");
    CHECK(state.match == 4);
    type(U"nnN");
    CHECK(state.match == 49);
    CHECK(shows("row 50."));
    type(U"G");
    add_rows(201, 300);
    CHECK(shows("row 300."));
}

TEST_CASE("a goal loop shows its iteration, health and log") {
    views::JobView job{.job = {.loop = {.max_iterations = 9}}};
    job.tasks = {{{.origin = Origin::loop, .latest_run = 4, .lead = Lead{.idle_iterations = 2}}}};
    const Page page = loop_page(job, "# Goal\n\n## Iteration 1\n\nmade a\\_b\n", 60);
    CHECK(page.at(0).at(0).text == "Iteration 4 of 9 · ");
    CHECK(page.at(0).at(1).text == "no progress in 2 iterations");
    CHECK(page.back().at(0).text == "made a_b");
}

TEST_CASE("a log pops out in whichever of tmux and Kitty is there") {
    CHECK(pane_command({{"TMUX", "x"}, {"KITTY_LISTEN_ON", "y"}}, {"a b"}).front() == "tmux");
    CHECK(pane_command({{"KITTY_LISTEN_ON", "y"}}, {"a b"}).back() == "a b");
    CHECK_THROWS_AS(pane_command({}, {"a"}), Error);
}

TEST_CASE_FIXTURE(Room, "any keys at any size give rows of exactly the screen's width") {
    std::seed_seq seed{9};
    std::mt19937 random(seed);
    const std::u32string keys = U"jkhlgG1234[]nNzfFoi?/acAeExy画\u0301\t\r\r\033\033\x7f";
    add_rows(1, 40);
    for (int round = 0; round < 300; ++round) {
        state.size = {static_cast<int>(30 + (random() % 70)), static_cast<int>(9 + (random() % 20))};
        hit(keys[random() % keys.size()]);
        const Grid grid = draw(state, snapshot);
        for (int y = 0; y < state.size.height; ++y) {
            REQUIRE(width_of(grid.row_text(y)) == state.size.width);
        }
    }
}
