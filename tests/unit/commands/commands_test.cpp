#include "base/json.h"
#include "board/ledger.h"
#include "commands/operations.h"
#include "commands/submit.h"
#include "sandbox/launch.h"
#include "scratch.h"
#include "views/documents.h"
#include "views/progress.h"

#include <fstream>

using namespace loops;
using namespace loops::commands;

namespace {

using namespace upkeep;
using namespace views;

/// A home with one job, which its one task holds.
struct HeldHome {
    Scratch scratch;
    Home home = init_home(scratch.path).home;
    Store store{home};
    Job job{.id = "abc234",
            .name = "night",
            .state = JobState::blocked,
            .stage = Stage::working,
            .why = {.kind = HoldKind::tasks}};
    Task task{.id = "abd567",
              .job = job.id,
              .phase = phase::Blocked{},
              .why = {"refused", {ActionKind::allow, job.id, "files.example.org"}, HoldKind::host}};
    Attempt attempt{.id = "run1", .job = job.id, .task = task.id, .token = "the-attempts-token"};

    HeldHome() {
        store.board().save(job, wall_time());
        store.board().save(task, wall_time());
        store.board().save(attempt);
    }

    /// The cards that the operation changed.
    Json changed(const char* operation, const Json& inputs) {
        return perform(operation, store, inputs)["changed"];
    }
};

} // namespace

TEST_CASE_FIXTURE(HeldHome, "a card is found by any unique prefix, or by its job's name") {
    CHECK(store.find("ABD").task == task.id);
    CHECK(store.find("night").id() == job.id);
    CHECK_THROWS_WITH(store.find("ab"), doctest::Contains("abc234, abd567"));
    for (const char* word : {"", "zz"}) {
        CHECK(guarded([&] { return store.find(word); }).error().kind() == ErrorKind::not_found);
    }
}

TEST_CASE_FIXTURE(HeldHome, "init overwrites nothing, and broken settings stop only what needs them") {
    write_file(home.config() / "loops.yaml", "max_paralel: [");
    CHECK(init_home(home.root).written.empty());
    Store broken(home);
    CHECK_FALSE(status(broken, false).settings_error.empty());
    CHECK_THROWS(add(broken, {{"title", "Anything"}}, home.root));
    CHECK(perform("cancel", broken, {{"id", "night"}})["changed"].size() == 2);
}

TEST_CASE_FIXTURE(HeldHome, "an answer is kept only if it frees the card, and no token is shown") {
    changed("unblock", {{"id", "abd"}, {"message", "Port 80.\n"}});
    CHECK(fs::exists(home.wake_file()));
    CHECK_THROWS(changed("unblock", {{"id", "abd"}, {"message", "Again"}}));
    const auto detail = show(store, "abd");
    CHECK(detail.job.job.state == JobState::running);
    const Json json = document(detail);
    CHECK(json["state"] == "ready");
    CHECK(json["parent"].is_null());
    REQUIRE(json["comments"].size() == 1);
    CHECK(json["comments"][0]["body"] == "Port 80.");
    CHECK(detail.attempts.at(0).token.empty());
}

TEST_CASE_FIXTURE(HeldHome, "allow resumes only what the new entry covers") {
    store.board().add(Incident{.attempt = attempt.id, .subject = "files.example.org"});
    CHECK_THROWS(changed("allow", {{"host", "https://files.example.org/x"}}));
    CHECK(changed("allow", {{"host", "example.org"}}).empty());
    CHECK(changed("allow", {{"host", "*.Example.org"}, {"job", "night"}}).size() == 2);
    CHECK(store.board().allowed_hosts("other") == Strings{"example.org"});
}

TEST_CASE_FIXTURE(HeldHome,
                  "a stopped card's first action is its remedy, with all that the operation needs") {
    store.board().add(Incident{.attempt = attempt.id, .subject = "files.example.org"});

    const Json first = perform("show", store, {{"id", task.id}})["actions"][0];

    CHECK(json_text(first) ==
          R"({"name":"allow","operation":"allow","arguments":{"host":"files.example.org","job":"abc234"}})");
    CHECK(changed("allow", first["arguments"]).size() == 2);
}

TEST_CASE_FIXTURE(HeldHome, "cost sums settled calls, and a budget is read as people type it") {
    board::Ledger ledger(store.board());
    ledger.save({.job = job.id, .role = "qa", .charge = Charge::metered, .usd = 2, .at = wall_time()});
    ledger.save({.job = job.id, .role = "qa", .charge = Charge::reserved, .usd = 9, .at = wall_time()});
    const Cost spent = cost(store, "", {});
    CHECK(spent.by_role.at("qa").usd == 2);
    REQUIRE(spent.by_day.size() == 1);
    CHECK(spent.by_day.begin()->second.usd == 2);
    CHECK_THROWS(changed("budget", {{"id", "night"}, {"usd", 2}}));
    CHECK(parse_cap("$12.50", false)->usd == 12.5);
    CHECK(parse_cap("1.5M", true)->tokens == 1'500'000);
    for (const char* wrong : {"", "12,50", "-1", "0", "nan", "inf", "5k"}) {
        CHECK_FALSE(parse_cap(wrong, false));
    }
}

TEST_CASE_FIXTURE(HeldHome, "logs are followed from the sandbox into the results, through no link") {
    const sandbox::Folder folder{home.attempts() / attempt.id};
    LogReader reader(store, {job.id, task.id});
    const auto news = [&] {
        std::string text;
        reader.read(true, [&](const LogChunk& chunk) { text += chunk.text; });
        return text;
    };
    write_file(folder.stdout_log(), "one\ntw");
    fs::create_symlink(home.config() / "loops.yaml", folder.stderr_log());
    CHECK(news() == "one\n");
    CHECK(news().empty());
    write_file(home.results(attempt) / "stdout.log", "one\ntwo");
    attempt.state = AttemptState::closed;
    store.board().save(attempt);
    CHECK(news() == "two");
}

TEST_CASE_FIXTURE(HeldHome,
                  "an attempt that never ran does not show the log of the one that took its number") {
    attempt.state = AttemptState::closed;
    store.board().save(attempt);
    Attempt next{.id = "run2", .job = job.id, .task = task.id, .token = "another", .state = attempt.state};
    store.board().save(next);
    write_file(home.results(next) / "stdout.log", "once\n");
    Strings shown;
    LogReader(store, {job.id, task.id}).read(false, [&](const LogChunk& chunk) {
        shown.push_back(chunk.attempt);
    });
    CHECK(shown == Strings{"run2"});
}

TEST_CASE_FIXTURE(HeldHome, "a log that is kept is read to its end, however long") {
    const fs::path log = home.results(attempt) / "stdout.log";
    write_file(log, "first\n");
    fs::resize_file(log, 64 * mib);
    std::ofstream(log, std::ios::app) << "last";
    attempt.state = AttemptState::closed;
    store.board().save(attempt);
    std::string text;
    LogReader(store, {job.id, task.id}).read(false, [&](const LogChunk& chunk) { text += chunk.text; });
    CHECK(text == "first\nlast");
}

TEST_CASE_FIXTURE(HeldHome, "progress tells a hold once, and then each move") {
    Progress progress(store, job.id);
    CHECK(progress.poll().back().why.reason == "refused");
    CHECK(progress.has_stopped());
    store.board().set_paused(true);
    CHECK(progress.poll().empty());
    changed("unblock", {{"id", "night"}});
    CHECK(progress.poll().size() == 2);
    CHECK_FALSE(progress.has_stopped());
}

TEST_CASE_FIXTURE(HeldHome, "waiting ends for a job that comes after a blocked one") {
    store.board().save(Job{.id = "second", .after = {job.id}, .why = {"waits"}}, wall_time());
    store.board().save(Job{.id = "third", .after = {"second"}, .why = {"waits"}}, wall_time());
    Progress progress(store, "third");
    progress.poll();
    CHECK(progress.has_stopped());
    changed("unblock", {{"id", "night"}});
    progress.poll();
    CHECK_FALSE(progress.has_stopped());
}

TEST_CASE_FIXTURE(HeldHome, "flags make a job to plan, or with a role one task") {
    const auto added = [&](const Json& fields) { return store.work(add(store, fields, home.root)); };
    CHECK(added({{"title", "Plan \"it\""}, {"repo", ""}, {"after", Strings{"night"}}}).job.after ==
          std::vector{job.id});
    const auto complaint = [&](const Json& fields) {
        return guarded([&] { return added(fields); }).error().message();
    };
    CHECK_FALSE(contains(complaint({}), "line"));
    CHECK(complaint({{"title", "Rush"}, {"priority", "now"}}).starts_with("priority: "));
    const JobWork direct =
        added({{"title", "Do it"}, {"body", "Well"}, {"role", "QA"}, {"priority", "high"}});
    REQUIRE(direct.tasks.size() == 1);
    CHECK(direct.tasks[0].role == "qa");
    CHECK(direct.tasks[0].priority == Priority::high);
}

TEST_CASE_FIXTURE(HeldHome, "a task that is added has a title of one short line, and frees its job") {
    const auto added = [&](const std::string& title) {
        return changed("add_task", {{"id", "night"}, {"title", title}});
    };
    CHECK_THROWS(added(std::string(1001, 'x')));
    CHECK_THROWS(added("\033[1m"));
    CHECK(added("Two\n\033[1mlines").at(0)["title"] == "Two lines");
    CHECK(store.work(job.id).tasks.size() == 2);
    CHECK(store.work(job.id).job.state == JobState::running);
}
