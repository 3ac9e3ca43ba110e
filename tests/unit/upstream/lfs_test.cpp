#include "base/secrets.h"
#include "bench.h"
#include "git/lfs.h"

namespace loops::upstream {
namespace {

/// The base has a.bin and `old.bin` as pointers, and the server has their content.
constexpr const char* with_lfs = R"(
    echo '*.bin filter=lfs diff=lfs merge=lfs -text' > .gitattributes
    git config filter.lfs.clean 'git-lfs clean -- %f'
    seq 1000 > a.bin; echo lfs-secret-of-old-1 > old.bin)";

bool server_has(const Bench& bench, const CommitId& commit, const std::string& path) {
    return fs::exists(bench.origin / ".git" /
                      git::parse_lfs_pointer(bench.file(commit, path)).value().place());
}

} // namespace

TEST_CASE("LFS files are real, and git works on them with or without git-lfs") {
    Bench bench(with_lfs);
    for (const std::string git : {"git", "git -c filter.lfs.process='git-lfs filter-process'"}) {
        CAPTURE(git);
        Task task = Bench::task(random_id());
        CHECK(bench.prepare(task).notes.empty());
        CHECK(bench.inside("wc -l < a.bin; touch -d tomorrow a.bin; " + git + " status --porcelain") ==
              "1000");
        CHECK(bench.inside("seq 5 > a.bin; " + git + " stash -q; wc -l < a.bin") == "1000");
        CHECK(bench.inside(git + " stash pop -q; wc -l < a.bin") == "5");
        bench.inside(git + " checkout -q a.bin");
        CHECK_FALSE(bench.store(task).changed);
    }
}

TEST_CASE("new and changed LFS files are pointers, whatever git.max_file_size, and are pushed") {
    Bench bench(with_lfs);
    bench.config.settings.max_file_size = kib;
    bench.land_script("seq 2000 > a.bin; mv old.bin moved.bin; echo '*.dat filter=lfs' >> .gitattributes; "
                      "seq 3000 > 'new one.dat'");
    const CommitId first = bench.job.branch.tip;
    bench.land_script("test $(wc -l < 'new one.dat') = 3000; seq 4000 > a.bin");
    CHECK_FALSE(server_has(bench, first, "a.bin"));
    push_branch(bench.job_mirror(), bench.job.branch.name, {});
    for (const char* path : {"a.bin", "moved.bin", "new one.dat"}) {
        CHECK(server_has(bench, first, path));
        CHECK(server_has(bench, bench.job.branch.tip, path));
    }
}

TEST_CASE("secrets, pointers to nothing and files beyond the disk's cap stay out of LFS") {
    remember_secret("lfs-secret-of-old-1");
    Bench bench(with_lfs);
    Task task = Bench::task("t1");
    const Stored stored = bench.work(task, R"(echo more >> old.bin; truncate -s 1T sparse.bin
        { head -c 262140 /dev/zero; cat old.bin; } > leak.bin
        printf %s ')" + git::LfsPointer{std::string(64, '5'), 9}.text() +
                                               "' > forged.bin");
    Strings paths;
    std::ranges::transform(stored.left_out, std::back_inserter(paths), &LeftOut::path);
    CHECK(paths == Strings{"forged.bin", "leak.bin", "sparse.bin"});
    CHECK(bench.file(stored.commit, "old.bin") != bench.file(bench.job.branch.tip, "old.bin"));
    CHECK(sh(bench.mirror, "find objects/lfs lfs-drafts -type f | wc -l") == "3");
}

TEST_CASE("LFS does not get around a filter that hides content") {
    Bench bench("echo '*.key filter=git-crypt' > .gitattributes");
    Task task = Bench::task("t1");
    const Stored stored = bench.work(task, "echo '*.key filter=lfs' > .gitattributes; echo plain > a.key");
    CHECK(stored.left_out.at(0).path == "a.key");
}

TEST_CASE("two changes to an LFS file conflict as a binary file's do") {
    Bench bench(with_lfs);
    Task task = Bench::task("t1");
    bench.work(task, "echo mine > a.bin");
    const CommitId mine = task.work.head;
    bench.land_script("echo theirs > a.bin");
    CHECK(contains(bench.land(task).at(0).detail, "not text"));
    bench.work(task, "grep -q theirs a.bin; git checkout -q " + mine + " -- a.bin; grep -q mine a.bin");
    CHECK(bench.land(task).empty());
    CHECK(bench.file(bench.job.branch.tip, "a.bin") == bench.file(mine, "a.bin"));
}

TEST_CASE("an object that the server lacks stops the job, unless it is not wanted") {
    Bench bench(with_lfs);
    fs::remove(bench.origin / ".git" /
               git::parse_lfs_pointer(bench.file(bench.job.branch.base, "a.bin"))->place());
    remove_tree(bench.mirror);
    const auto opened = bench.open();
    REQUIRE(contains(complaint(opened), "The content of a.bin is missing"));
    CHECK_FALSE(opened.error().can_pass());
    sh(bench.origin,
       "git config -f .lfsconfig lfs.fetchexclude 'x, a.*'; git add .lfsconfig; git commit -qm skip");
    CHECK(bench.open()->notes.at(0).ends_with("content: a.bin"));
    Task task = Bench::task("t1");
    CHECK_FALSE(bench.work(task, "grep -q sha256 a.bin; touch a.bin").changed);
}

} // namespace loops::upstream
