#include "base/secrets.h"
#include "rig.h"
#include "says.h"

using namespace loops;

TEST_CASE_FIXTURE(Store, "a pre job starts with its tasks, and an auto job in triage") {
    config.settings.repos[(home.root / "app").string()] = {.base_branch = "dev", .priority = Priority::high};
    const std::string pre = R"({"repo": "./app/", "tasks": [
        {"title": "E2E tests for the registration flow", "depends_on": "Add Terraform for SES resources"},
        {"title": "Add Terraform for SES resources"}, {"title": "Implement the sign-up page"},
        {"title": "Write a runbook"}, {"title": "Audit the dependencies"}, {"title": "Create User model + migration"}]})";
    submit("pre", pre).value();
    submit("pre", pre).value();
    submit("auto", R"({"title": "T"})").value();

    const Job job = board().job("pre").value();
    CHECK(job.state == JobState::running);
    CHECK(job.stage == Stage::fetching);
    CHECK(job.repo == (home.root / "app").string());
    CHECK(job.branch.name == "job/pre");
    CHECK(job.branch.base_name == "dev");
    const auto tasks = board().tasks("pre");
    Strings roles;
    std::ranges::transform(tasks, std::back_inserter(roles), &Task::role);
    CHECK(roles == Strings{"qa", "devops", "frontend", "sre", "security", "backend"});
    CHECK(tasks.at(0).depends_on == std::vector<TaskId>{tasks.at(1).id});
    CHECK(tasks.at(0).state() == TaskState::todo);
    CHECK(tasks.at(0).priority == Priority::high);
    CHECK(board().job("auto")->state == JobState::triage);
}

TEST_CASE_FIXTURE(Store, "a spec that could never run is refused") {
    check_says(submit("a", R"({"title": "T", "mode": "loop"})"), "completion_promise");
    check_says(submit("a", R"({"title": "T", "assignee": "qaa"})"), "did you mean \"qa\"?");
    check_says(submit("a", R"({"title": "T", "env": {"A": "${LOOPS_TEST_UNSET}"}})"), "is not set");
    check_says(submit("a", R"({"title": "T", "env": {"A": "${GITHUB_TOKEN}"}})"), "never enter a sandbox");
    check_says(submit("a", R"({"title": "T", "branch": "main", "base_branch": "main"})"),
               "is the base branch");
    check_says(submit("a", R"({"title": "T", "branch": "task"})"), "would clash");
    check_says(submit("a", R"({"title": "T", "after": "nobody"})"), "no job has the id or name");
    CHECK(board().open_jobs().empty());
}

TEST_CASE_FIXTURE(Store, "a branch belongs to one open job of a repository") {
    submit("first", R"({"title": "T", "repo": "https://example.com/a.git", "branch": "x"})").value();
    check_says(submit("b", R"({"title": "T", "repo": "git@example.com:a", "branch": "x"})"), "job first");
    CHECK(submit("c", R"({"title": "T", "repo": "git@example.com:b", "branch": "x"})"));
}

TEST_CASE_FIXTURE(Store, "a name is in use until its job is archived") {
    const std::string spec = R"({"name": "nightly", "tasks": [{"title": "T"}]})";
    submit("first", spec).value();
    check_says(submit("second", spec), "loops cancel first");
    Job job = board().job("first").value();
    job.state = JobState::done;
    board().save(job, wall_time());
    check_says(submit("second", spec), "loops archive first");
    job.review.archived = true;
    board().save(job, wall_time());
    CHECK(submit("second", spec));
}

TEST_CASE_FIXTURE(Store, "after takes ids, prefixes and names") {
    submit("abc1", R"({"title": "T"})").value();
    submit("abd2", R"({"title": "T", "name": "two"})").value();
    submit("x", R"({"title": "T", "after": ["ABC", "two", "abd2"]})").value();
    CHECK(board().job("x")->after == std::vector<JobId>{"abc1", "abd2"});
    check_says(submit("y", R"({"title": "T", "after": "ab"})"), "any of abc1, abd2");
}

TEST_CASE_FIXTURE(Store, "a token in the URL is kept from the board and the archive (invariant 7)") {
    drop("good.json", R"({"title": "T", "repo": "https://someone:token-one@example.com/someone/a"})");
    drop("bad.json", R"({"repo": "https://someone:token-two@example.com/a" "title": "T"})");
    sweep();
    CHECK(board().open_jobs().at(0).repo == "https://example.com/someone/a");
    CHECK(masked("token-one") == "[secret]");
    CHECK(text_of("queue/accepted/good.json") ==
          R"({"title": "T", "repo": "https://example.com/someone/a"})");
    CHECK(!contains(text_of("queue/rejected/bad.json") + text_of("queue/rejected/bad.json.error.txt"),
                    "token-two"));
    CHECK(contains(text_of("queue/rejected/bad.json.error.txt"), "put them back"));
}

TEST_CASE_FIXTURE(Store, "a working copy and the bare repository beside it are two") {
    const auto mirror_of = [&](const std::string& id, const std::string& repo) {
        submit(JobId(id), R"({"title": "T", "repo": ")" + repo + "\"}").value();
        return home.mirror(board().job(JobId(id)).value());
    };
    const std::string url = "file://" + (home.root / "app").string();
    write_file(home.root / "app.git/HEAD", "");
    const fs::path bare = mirror_of("a", "app.git");
    CHECK(mirror_of("b", "app/") == bare); // As git takes it.
    CHECK(mirror_of("c", url) == bare);

    write_file(home.root / "app/.git/HEAD", "");
    const fs::path copy = mirror_of("d", "app");
    CHECK(copy != bare);
    CHECK(mirror_of("e", "app/.git/") == copy);
    CHECK(mirror_of("f", url) == copy);
    CHECK(mirror_of("g", url + ".git") == bare);
    CHECK(home.mirror(board().job("b").value()) == bare);
}
