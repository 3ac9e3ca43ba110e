#include "base/process.h"
#include "rig.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace loops;

namespace {

const std::string good_spec = R"({"tasks": [{"title": "A"}, {"title": "B"}]})";
const int crash_exit_code = 9;
int steps_until_crash = -1;
std::string unmovable;

void step_towards_crash() {
    --steps_until_crash;
    if (steps_until_crash == 0) {
        _exit(crash_exit_code);
    }
}

} // namespace

// Stands in for the C library's. Every step of intake is a rename or lies between two.
extern "C" int rename(const char* from, const char* to) noexcept {
    if (!unmovable.empty() && std::string_view(from).ends_with(unmovable)) {
        errno = EACCES;
        return -1;
    }
    step_towards_crash();
    const int result = renameat(AT_FDCWD, from, AT_FDCWD, to);
    step_towards_crash();
    return result;
}

TEST_CASE("a crash at any step leaves one job or one rejection for each spec (invariant 5)") {
    int step = 0;
    for (bool crashed = true; crashed;) {
        ++step;
        CAPTURE(step);
        const Store store;
        store.drop("good.json", good_spec);
        store.drop("token.json", R"({"title": "T", "repo": "https://u:crash-token@example.com/a"})");
        store.drop("bad.json", R"({"titel": "https://u:crash-token@example.com/a"})");
        const pid_t child = fork();
        if (child == 0) {
            steps_until_crash = step;
            _exit(guarded([&] { store.sweep(); }) ? 0 : 1);
        }
        int status = 0;
        waitpid(child, &status, 0);
        crashed = exit_code_of(status) == crash_exit_code;
        REQUIRE((crashed || exit_code_of(status) == 0));

        store.sweep();
        const auto jobs = store.board().open_jobs();
        REQUIRE(jobs.size() == 2);
        CHECK(store.board().tasks(jobs[0].id).size() + store.board().tasks(jobs[1].id).size() == 2);
        CHECK(store.listing("queue") == Strings{"accepted", "rejected"});
        CHECK(store.listing("queue/accepted") == Strings{"good.json", "token.json"});
        CHECK(store.listing("queue/rejected") == Strings{"bad.json", "bad.json.error.txt"});
        CHECK(store.listing("state/intake").empty());
        CHECK(!contains(store.text_of("queue/accepted/token.json") + store.text_of("queue/rejected/bad.json"),
                        "crash-token"));
    }
    CHECK(step > 12);
}

TEST_CASE_FIXTURE(Store, "the same file again is a new job, and overwrites nothing") {
    for (const std::string& text : {good_spec, good_spec + '\n'}) {
        drop("a.JSON", text);
        drop(std::string(250, 'n') + ".json", "[]");
        sweep();
    }
    const auto jobs = board().open_jobs();
    CHECK(text_of("queue/accepted/a.JSON") == good_spec);
    CHECK(text_of("queue/accepted/a." + jobs.at(1).id + ".JSON") == good_spec + '\n');
    CHECK(listing("queue/rejected").size() == 4);
}

TEST_CASE_FIXTURE(Store, "temporary names are passed over, and special files are rejected unread") {
    for (const char* name : {".a.json", "#a.json", "a.json.tmp", "a.json~"}) {
        drop(name, good_spec);
    }
    REQUIRE(mkfifo((home.queue() / "pipe.json").c_str(), 0600) == 0);
    fs::create_symlink("a.json.tmp", home.queue() / "link.json");
    drop("big.json", std::string(max_spec_size + 1, ' '));
    CHECK(sweep()); // It looks again, to report the files that are still there.
    CHECK(board().open_jobs().empty());
    CHECK(listing("queue") == Strings{"#a.json", "a.json.tmp", "a.json~", "rejected"});
    CHECK(contains(text_of("queue/rejected/pipe.json.error.txt"), "special file"));
    CHECK(contains(text_of("queue/rejected/link.json.error.txt"), "a link"));
    CHECK(contains(text_of("queue/rejected/big.json.error.txt"), "limit of 4 MB"));
}

TEST_CASE_FIXTURE(Store, "incomplete JSON gets five seconds") {
    const Time start = wall_time() - 1s;
    drop("slow.json", good_spec.substr(0, 20));
    drop("empty.json", "");
    drop("future.json", "{");
    fs::last_write_time(home.queue() / "future.json", fs::file_time_type::clock::now() + 24h);
    CHECK(sweep(start).value() >= start + 5s);
    CHECK(listing("queue") == Strings{"empty.json", "rejected", "slow.json"});

    drop("slow.json", good_spec);
    const Time due = sweep(start).value();
    CHECK(due <= wall_time() + 5s);
    CHECK(listing("queue/accepted") == Strings{"slow.json"});
    CHECK(!sweep(due));
    CHECK(contains(text_of("queue/rejected/empty.json.error.txt"), "is empty"));
}

TEST_CASE_FIXTURE(Store, "a file that cannot be moved stops no other, and is not lost") {
    drop("a.json", good_spec);
    drop("b.json", good_spec);
    unmovable = "a.json";
    sweep();
    unmovable.clear();
    CHECK(listing("queue/accepted") == Strings{"b.json"});

    drop("rejected", "a file in the folder's place");
    drop("0.json", "[]");
    sweep();
    fs::remove(home.queue() / "rejected");
    sweep();
    CHECK(board().open_jobs().size() == 2);
    CHECK(listing("queue/rejected") == Strings{"0.json", "0.json.error.txt"});
}

TEST_CASE_FIXTURE(Store, "a name in `after` means the spec that was dropped with it, not an older job") {
    board().save(Job{.id = "dbx234", .state = JobState::done}, wall_time());
    board().save(Job{.id = "old234", .name = "weekly", .state = JobState::done, .review = {.archived = true}},
                 wall_time());
    drop("a.json", R"({"title": "A", "after": ["db"]})");
    drop("b.json", R"({"title": "B", "name": "db", "after": "weekly"})");
    drop("c.json", R"({"title": "C", "name": "weekly", "after": "weekly"})");
    sweep(wall_time() + 1min);
    const auto jobs = board().open_jobs();
    REQUIRE(jobs.size() == 3);
    CHECK(jobs[0].after == std::vector<JobId>{"old234"});
    CHECK(jobs[1].after == std::vector<JobId>{jobs[0].id});
    CHECK(jobs[2].after == std::vector<JobId>{jobs[1].id});
}

TEST_CASE_FIXTURE(Store, "specs that are dropped together may come after one another in any order") {
    drop("a.json", R"({"title": "A", "after": "job b"})");
    drop("b.json", R"({"title": "B", "name": "job b", "after": "job c"})");
    drop("c.json", R"({"title": "C", "name": "job c"})");
    drop("d.json", R"({"title": "D", "after": "nobody"})");
    sweep(wall_time() + 1min);
    const auto jobs = board().open_jobs();
    REQUIRE(jobs.size() == 3);
    CHECK(jobs[2].after == std::vector<JobId>{jobs[1].id});
    CHECK(listing("queue/rejected") == Strings{"d.json", "d.json.error.txt"});
}

TEST_CASE_FIXTURE(Store, "a spec waits a moment for the one that it names, which may come in a later sweep") {
    board().save(Job{.id = "old234", .name = "db", .state = JobState::done, .review = {.archived = true}},
                 wall_time());
    const Time start = wall_time();
    drop("a.json", R"({"title": "A", "after": "db"})");
    drop("b.json", R"({"title": "B", "after": "api"})");
    const Time due = sweep(start).value();
    CHECK(due <= wall_time() + 1s);

    drop("c.json", R"({"title": "C", "name": "db"})");
    drop("d.json", R"({"title": "D", "name": "api"})");
    sweep(start);
    const auto jobs = board().open_jobs();
    REQUIRE(jobs.size() == 4);
    CHECK(jobs[2].after == std::vector<JobId>{jobs[0].id});
    CHECK(jobs[3].after == std::vector<JobId>{jobs[1].id});
}

TEST_CASE_FIXTURE(Store, "a spec is rejected with the one that it names, and follows no older job") {
    board().save(Job{.id = "old234", .name = "db", .state = JobState::done, .review = {.archived = true}},
                 wall_time());
    const Time start = wall_time();
    drop("a.json", R"({"title": "A", "after": "db"})");
    SUBCASE("for its own fault") { drop("b.json", R"({"title": "B", "name": "db", "assignee": "nobody"})"); }
    SUBCASE("for want of a third") { drop("b.json", R"({"title": "B", "name": "db", "after": "nobody"})"); }
    sweep(start);
    sweep(start + 1min);
    CHECK(board().open_jobs().empty());
    CHECK(
        contains(text_of("queue/rejected/a.json.error.txt"), "b.json, which is named \"db\", was rejected"));
}
