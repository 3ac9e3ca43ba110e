#include "base/secrets.h"
#include "bench.h"
#include "git/mirror.h"
#include "git/repository.h"
#include "upstream/login.h"

#include <sys/stat.h>
#include <thread>

namespace loops::upstream {

TEST_CASE("a job starts from the default branch or the one it names") {
    Bench bench("echo 1 > a");
    const CommitId develop(
        sh(bench.origin, "git checkout -qb develop; git commit -qm d --allow-empty; git rev-parse HEAD"));
    CHECK(bench.open()->base == develop);
    bench.job.options.base_branch = "mian";
    CHECK(contains(complaint(bench.open()), "Did you mean 'main'?"));
    bench.job.options.base_branch = "main";
    CHECK(bench.open()->base_branch == "main");

    const auto with_branch = [&](const std::string& branch) {
        bench.job.branch.name = branch;
        return complaint(bench.open());
    };
    CHECK(contains(with_branch("main"), "never written"));
    CHECK(contains(with_branch("develop"), "commits that are not in 'main'"));
    CHECK(contains(with_branch("develop/x"), "beside"));
    CHECK(contains(with_branch("a..b"), "name of a branch"));
    sh(bench.origin, "git branch -f main develop");
    CHECK(with_branch("develop").empty());
}

TEST_CASE("a job with no repository or an empty one gets an empty first commit") {
    Bench bench("");
    sh(bench.scratch.path, "git init -q --bare empty.git");
    for (const std::string& repo : Strings{"", bench.scratch.path / "empty.git"}) {
        remove_tree(bench.mirror);
        bench.job.repo = repo;
        const CommitId base = bench.open()->base;
        CHECK(bench.open()->base == base);
        CHECK(bench.files(base).empty());
        CHECK_FALSE(bench.job.branch.base_name.empty());
    }
    bench.land_script("echo 1 > a");
    CHECK_NOTHROW(push_branch(bench.job_mirror(), bench.job.branch.name, {}));
}

TEST_CASE("in a repository that began empty, no job takes another's branch for its base") {
    Bench bench("");
    sh(bench.scratch.path, "git init -q --bare empty.git");
    remove_tree(bench.mirror);
    Job& job = bench.job;
    job.repo = bench.scratch.path / "empty.git";
    SUBCASE("with the default base") { job.options.base_branch.reset(); }
    SUBCASE("with a base and a branch that it names") {
        job.options.base_branch = "main";
        job.branch.name = "feature";
    }
    bench.open().value();
    bench.land_script("echo 1 > a");
    push_branch(bench.job_mirror(), job.branch.name, {});
    job.branch.pushed = job.branch.tip;
    sh(job.repo, "git branch job/other " + job.branch.base + "; git symbolic-ref HEAD refs/heads/job/other");

    const policy::Fetched found = sync_job(bench.job_mirror(), {});
    CHECK(found.base_branch == "main");
    CHECK(found.merges.empty());
}

TEST_CASE("packing a mirror keeps every object, and a workspace in use goes on") {
    const mode_t usual = umask(077);
    Bench bench("echo 1 > a");
    git::pack_mirror(bench.mirror);
    CHECK(fs::is_empty(bench.mirror / "objects/pack"));

    Task task = Bench::task("t1");
    const std::string all_objects = "git cat-file --batch-all-objects --batch-check";
    for (const std::string round : {"one", "two"}) {
        bench.prepare(task);
        bench.inside("echo 1 > " + round);
        // No reference holds these.
        fs::create_directory(bench.scratch.path / round);
        sh(bench.scratch.path / round, R"(for n in $(seq 1001); do echo $PWD $n > $n; done
            ls | git --git-dir=../mirrors/m.git -c core.fsync=none hash-object -w --stdin-paths)");
        const std::string before = sh(bench.mirror, all_objects);
        write_file(bench.mirror / "objects/pack/.tmp-1-pack-1.pack", "");

        git::pack_mirror(bench.mirror);
        CHECK(sh(bench.mirror, all_objects) == before);
        CHECK(sh(bench.mirror, "find objects -type f ! -name 'pack-*'").empty());
        CHECK(sh(bench.mirror, "find objects ! -perm -004").empty());
        CHECK(bench.inside("git show HEAD:a") == "1");
        bench.store(task);
    }
    umask(usual);
    CHECK(bench.land(task).empty());
    CHECK(bench.files(bench.job.branch.tip) == "a one two");
    sh(bench.mirror, "git fsck");
}

TEST_CASE("a mirror is not packed while it is open") {
    const Bench bench("echo 1 > a");
    sh(bench.mirror, "for n in $(seq 21); do echo $n | git hash-object -w --stdin | git pack-objects -q "
                     "objects/pack/pack; done");
    const std::string count_packs = "ls objects/pack/*.pack | wc -l";
    {
        const git::Repository in_use(bench.mirror);
        std::stop_source impatient;
        impatient.request_stop();
        CHECK(contains(complaint(guarded([&] { git::pack_mirror(bench.mirror, impatient.get_token()); })),
                       "while waiting"));
        CHECK(sh(bench.mirror, count_packs) == "21");
    }
    git::pack_mirror(bench.mirror);
    CHECK(sh(bench.mirror, count_packs) == "1");
}

TEST_CASE("jobs share a mirror that a crash left half made or locked") {
    Bench bench("echo 1 > a");
    sh(bench.origin, "git commit -qm next --allow-empty");
    sh(bench.mirror,
       "rm config HEAD; touch refs/remotes/origin/main.lock packed-refs.lock objects/pack/tmp_pack_1");
    std::array<std::string, 4> bases;
    {
        std::vector<std::jthread> threads;
        threads.reserve(bases.size());
        for (std::string& base : bases) {
            threads.emplace_back([&] {
                const Job job{.id = JobId(random_id()), .repo = bench.job.repo, .branch = {"shared"}};
                const auto opened =
                    guarded([&] { return open_job({bench.mirror, bench.config, job, bench.now}, {}, {}); });
                base = opened ? opened->base : CommitId(opened.error().message());
            });
        }
    }
    for (const std::string& base : bases) {
        CHECK(base == sh(bench.origin, "git rev-parse HEAD"));
    }
    CHECK(fs::is_empty(bench.mirror / "objects/pack"));
}

TEST_CASE("any user can read the objects, whatever the umask") {
    const mode_t usual = umask(077);
    Bench bench("echo 1 > a");
    bench.land_script("echo 1 > b");
    // So many objects that some go into folders which are known to be shared.
    for (const char* script : {"seq 60 | split -l 1", "seq 61 120 | split -l 1"}) {
        git::share_objects(bench.mirror);
        bench.land_script(script);
    }
    check_out(bench.job_mirror(), bench.job.branch.tip, bench.paths);
    umask(usual);
    CHECK(sh(bench.mirror, "find objects ! -perm -004").empty());
}

TEST_CASE("a push is never forced, and its refusal has the server's words") {
    Bench bench("echo 1 > a");
    bench.job.branch.name = "feature/x";
    bench.land_script("echo 1 > b");
    sh(bench.origin,
       R"(mkdir -p .git/hooks; printf '#!/bin/sh\necho not on Fridays; exit 1\n' > .git/hooks/pre-receive
                        chmod +x .git/hooks/pre-receive)");
    const auto refused = guarded([&] { push_branch(bench.job_mirror(), "feature/x", {}); });
    CHECK(contains(complaint(refused), "not on Fridays"));
    CHECK(refused.error().kind() == ErrorKind::failed);
    fs::remove(bench.origin / ".git/hooks/pre-receive");
    CHECK_NOTHROW(push_branch(bench.job_mirror(), "feature/x", {}));
    CHECK(sh(bench.origin, "git rev-parse feature/x") == bench.job.branch.tip);

    sh(bench.origin, "git commit -qm theirs --allow-empty; git branch -f feature/x");
    CHECK(contains(complaint(guarded([&] { push_branch(bench.job_mirror(), "feature/x", {}); })),
                   "[rejected]"));
    CHECK(
        contains(complaint(guarded([&] { push_branch(bench.job_mirror(), "main", {}); })), "never written"));
}

TEST_CASE("a repository that cannot be fetched is named, and its URL is never an option") {
    Bench bench("echo 1 > a; git add a; git commit -qm first");
    bench.job.repo = "--upload-pack=touch " + (bench.scratch.path / "ran").string();
    CHECK(contains(complaint(bench.open()), "cannot fetch"));
    CHECK_FALSE(fs::exists(bench.scratch.path / "ran"));

    sh(bench.scratch.path, "git clone -q --depth 1 file://$PWD/origin shallow");
    remove_tree(bench.mirror);
    bench.job.repo = bench.scratch.path / "shallow";
    CHECK(contains(complaint(bench.open()), "--unshallow"));
}

TEST_CASE("protected paths count from the last approval, and under both names of a rename") {
    Bench bench("mkdir -p .github/workflows; seq 9 > .github/workflows/ci.yml");
    bench.land_script("mv .github/workflows/ci.yml off.yml; echo 1 > a");
    CHECK(protected_changes(bench.job_mirror(), bench.job.branch.tip) == Strings{".github/workflows/ci.yml"});
    bench.job.review.approved = bench.job.branch.tip;
    bench.land_script("mkdir db; echo 1 > db/x.sql");
    CHECK(protected_changes(bench.job_mirror(), bench.job.branch.tip).empty());
    bench.job.options.protected_paths = Strings{"*.sql"};
    CHECK(protected_changes(bench.job_mirror(), bench.job.branch.tip) == Strings{"db/x.sql"});
}

TEST_CASE("a login is bound to its own host") {
    Bench bench("");
    bench.config.variables["GITHUB_TOKEN"] = "the-forge-token";
    const auto login_for = [&](const std::string& repo) {
        bench.job.repo = repo;
        return remote_of(bench.job_mirror(), {}).login;
    };
    CHECK(login_for("http://github.com/o/r")->origin == "https://github.com");
    CHECK_FALSE(login_for("https://github.com.example.org/o/r"));
    CHECK(contains(complaint(publish_pull_request(bench.job_mirror(), "", true, {})), "forges: {"));

    keep_url_credentials(bench.mirror, "https://me:p%40ss-word@example.org/o/r");
    CHECK(login_for("https://example.org/o/r")->password == "p@ss-word");
    CHECK(masked("p@ss-word") == "[secret]");
    CHECK(sh(bench.mirror, "find private -perm /007").empty());
    keep_url_credentials(bench.mirror, "https://me@example.org/o/r");
    CHECK_FALSE(login_for("https://example.org/o/r")->password);
}

TEST_CASE("a push that meets another of the same commit is tried again") {
    CHECK(git::failure_kind_in("remote: error: cannot lock ref 'refs/heads/job/x': is at 1a but expected 2b\n"
                               " ! [remote rejected] 1a -> job/x (failed to update ref)") ==
          git::FailureKind::network);
}

} // namespace loops::upstream
