#include "bench.h"

#include <random>

namespace loops::upstream {

TEST_CASE("work lands as one commit on the tip, at most once") {
    Bench bench("seq 20 > a");
    Task task = Bench::task("t1");
    bench.work(task, "sed -i s/^1$/one/ a");
    bench.work(task, "echo 1 > b");
    const CommitId work = task.work.head;
    bench.land_script("mv a renamed; echo 21 >> renamed");
    const CommitId tip = bench.job.branch.tip;

    const CommitId candidate = bench.candidate(task).commit;
    CHECK(sh(bench.mirror, "git log -1 --format=%P " + candidate) == tip);
    CHECK(bench.files(candidate) == "b renamed");
    CHECK(bench.file(candidate, "renamed").starts_with("one\n"));
    const CommitId rival = bench.candidate(task).commit;
    write_file(bench.mirror / "refs/heads/job/j1.lock", "");
    CHECK_NOTHROW(advance_branch(bench.job_mirror(), candidate));
    CHECK_NOTHROW(advance_branch(bench.job_mirror(), candidate));
    CHECK_THROWS(advance_branch(bench.job_mirror(), rival));
    bench.job.branch.tip = candidate;
    CHECK(bench.candidate(task).commit == candidate);

    // Its branch goes on from where it was, yet what has landed is not merged again.
    task.work.head.clear();
    bench.work(task, "echo 1 > c");
    sh(bench.mirror, "git merge-base --is-ancestor " + work + " task/t1");
    bench.land_script("rm b");
    CHECK(bench.land(task).empty());
    CHECK(bench.files(bench.job.branch.tip) == "c renamed");
}

TEST_CASE("every kind of conflict is explained, laid out and can be settled") {
    struct Case {
        std::string landed, mine, path, detail, files;
        bool flagged = false; // If the agent leaves it as it is.
    };
    const std::vector<Case> cases{
        {"echo x >> a", "echo y >> a", "a", "both changed this file. The workspace holds both", "a bin",
         true},
        {"echo x > n", "echo y > n", "n", "both added", "a bin n", true},
        {"rm a", "echo y >> a", "a", "This task changed this file, and the job's branch deleted", "a bin"},
        {"echo x >> a", "rm a", "a", "The job's branch changed this file, and this task deleted", "a bin"},
        {"mv a b", "rm a", "b", "renamed a to this, and this task deleted", "b bin"},
        {"mv a b", "mv a c", "b", "this task renamed it to c", "b bin"},
        {"mv a b; echo x >> b", "echo y >> a", "b", "The job's branch renamed a to this", "b bin", true},
        {"echo x >> a", "mv a b; echo y >> b", "b", "This task renamed a to this", "b bin", true},
        {"echo x > b", "mv a b", "b", "b.loops-conflict", "b b.loops-conflict bin", true},
        {"mv a b", "echo y > b", "b", "b.loops-conflict", "b b.loops-conflict bin", true},
        {"mv a b", "mv bin b", "b", "b.loops-conflict", "b b.loops-conflict", true},
        {"echo x > n", "mkdir n; echo y > n/x", "n", "a folder", "a bin n.loops-conflict n/x", true},
        {"mkdir n; echo x > n/x", "echo y | tee n n.c", "n", "a folder", "a bin n.c n.loops-conflict n/x",
         true},
        {"echo x >> a", "rm a; mkdir a; echo y > a/x", "a", "a folder", "a.loops-conflict a/x bin", true},
        {"echo x >> bin", "echo y >> bin", "bin", "holds the job's version", "a bin"},
        {"ln -s x n", "ln -s y n", "n", "holds the job's version", "a bin n"},
        {"echo x >> a", "rm a; ln -s y a", "a", "holds the job's version", "a bin"},
    };
    for (const Case& one : cases) {
        INFO(one.landed, " against ", one.mine);
        Bench bench(R"(seq 40 > a; printf '\0binary' > bin)");
        Task task = Bench::task("t1");
        bench.work(task, one.mine);
        bench.land_script(one.landed);
        const auto conflicts = bench.land(task);
        CHECK(conflicts.size() == 1);
        for (const Conflict& conflict : conflicts) {
            CHECK(conflict.path == one.path);
            CHECK_MESSAGE(contains(conflict.detail, one.detail), conflict.detail);
        }
        CHECK(bench.prepare(task).conflicts.size() == conflicts.size());
        CHECK(bench.inside("git status --porcelain").empty());
        const Stored untouched = bench.store(task);
        CHECK(bench.files(untouched.commit) == one.files);
        CHECK(untouched.markers.empty() != one.flagged);

        CHECK(bench.work(task, "rm -rf *.loops-conflict " + one.path + "; echo settled > " + one.path)
                  .markers.empty());
        CHECK(bench.land(task).empty());
        CHECK(bench.file(bench.job.branch.tip, one.path) == "settled\n");
    }
}

TEST_CASE("markers that remain are found, and look-alikes are not") {
    Bench bench("printf '<<<<<<< in a manual\n' > a");
    Task task = Bench::task("t1");
    bench.work(task, "echo y >> a");
    bench.land_script("echo x >> a");
    bench.land(task);
    CHECK(bench.work(task, "cp a copy; sed -i '2,${/^[<|>]/d}' a").markers == Strings{"a", "copy"});
    CHECK(
        bench
            .work(
                task,
                R"(rm copy; sed -i /^=/d a; printf 'Install\n=======\n' >> a; echo '<<<<<<< HEAD' > fixture)")
            .markers.empty());
}

TEST_CASE("random tasks in any order lose no line, and land each once") {
    for (unsigned seed = 1; seed <= 4; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Bench bench("touch f0 f1");
        std::vector<Task> open{Bench::task("a"), Bench::task("b"), Bench::task("c"), Bench::task("d")};
        Strings written;
        while (!open.empty()) {
            const auto task = open.begin() + static_cast<std::ptrdiff_t>(random() % open.size());
            if (task->work.head.empty() || !task->work.conflicts.empty() || random() % 3 == 0) {
                written.push_back("line" + std::to_string(100 + written.size()));
                const Stored stored =
                    bench.work(*task, "for f in f*; do sed '/^[<|=>]/d' $f | sort -uo $f; done; echo " +
                                          written.back() + " >> f" + std::to_string(random() % 3));
                CHECK(stored.markers.empty());
                task->work.conflicts.clear();
            } else if (bench.land(*task).empty()) {
                open.erase(task);
            }
        }
        check_out(bench.job_mirror(), bench.job.branch.tip, bench.paths);
        CHECK(bench.inside("sort f*") == join(written, "\n"));
        CHECK(bench.inside("git log --format=%s main.. | sort") == "Do a\nDo b\nDo c\nDo d");
    }
}

} // namespace loops::upstream
