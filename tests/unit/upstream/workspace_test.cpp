#include "base/secrets.h"
#include "bench.h"
#include "git/patch.h"
#include "workspace/exclusions.h"

#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace loops::upstream {

TEST_CASE("git works in a workspace with no set-up") {
    Bench bench(
        "echo a > a; mkdir d; echo b > d/b; ln -s a link; git add -A; git commit -qm one; git tag -am v v1");
    bench.config.settings.author.name = R"(The "Night" \ Shift)";
    bench.prepare(Bench::task("t1"));
    CHECK(bench.inside("git status --porcelain").empty());
    CHECK(bench.inside("git branch --format='%(HEAD)%(refname:short)' | tr -d ' '") ==
          "job/j1\nmain\n*task/t1");
    CHECK(bench.inside("git describe").starts_with("v1-1-"));
    CHECK(bench.inside("echo c > a; git commit -qam mine; git log -1 --format=%an") ==
          R"(The "Night" \ Shift)");
    CHECK(bench.inside("git diff --name-only main") == "a");

    check_out(bench.job_mirror(), bench.job.branch.tip, bench.paths);
    CHECK(bench.inside("git status -sb; cat a") == "## job/j1\na");
}

TEST_CASE("a capture holds edits, modes, links and deletions, and storing again gives the same commit") {
    Bench bench("echo 1 > same-size; echo 1 > gone; echo 1 > tool; echo 1 > kept.log; git add -A; echo "
                "'*.log' > .gitignore\n"
                "mkdir a b f; echo A > a/x; echo B > b/x; echo 1 > f/x; echo 1 > g");
    Task task = Bench::task("t1");
    CHECK_FALSE(bench.work(task, "touch tool").changed);
    const CommitId first = task.work.head;
    const Stored stored =
        bench.work(task, R"(cp -p same-size .git/time; echo 2 > same-size; touch -r .git/time same-size
        rm gone; chmod +x tool; ln -s /nowhere link; echo 2 > kept.log; echo 1 > new.log
        mv a c; mv b a; mv c b; rm -r f g; echo 1 > f; mkdir g; echo '!own.log' > g/.gitignore; echo 1 > g/own.log)");
    CHECK(stored.changed);
    CHECK(stored.left_out.empty());
    CHECK(bench.files(stored.commit) ==
          ".gitignore a/x b/x f g/.gitignore g/own.log kept.log link same-size tool");
    CHECK(bench.inside("git add -A; git diff --cached " + stored.commit).empty());
    CHECK(bench.file(stored.commit, "same-size") == "2\n");
    CHECK(bench.file(stored.commit, "a/x") == "B\n");
    CHECK(sh(bench.mirror, "git log -1 --format=%P task/t1") == bench.job.branch.tip + ' ' + first);

    write_file(bench.mirror / "refs/heads/task/t1.lock", "");
    CHECK(bench.store(task).commit == stored.commit);
    CHECK(contains(git::patch_of_commit(bench.mirror, task.work.head).beginning(mib), "+++ b/g/.gitignore"));
    sh(bench.mirror, "git fsck --strict");
}

TEST_CASE("a change of owner is no change, and hides none") {
    Bench bench("echo 1 > a; echo 1 > b");
    Task task = Bench::task("t1");
    const std::string hand_over = geteuid() == 0 ? "chown -R 4242 ." : "chown -R $(id -u) .";
    CHECK_FALSE(bench.work(task, hand_over).changed);
    CHECK(bench.file(bench.work(task, hand_over + "; echo 2 > a; touch -r b a").commit, "a") == "2\n");
}

TEST_CASE("a large tree is checked out whole, for its owner, as git would have done it") {
    Bench bench(R"(for d in a b c; do mkdir $d; for n in $(seq 800); do echo $d$n > $d/$n.txt; done; done
        ln -s a link; chmod +x c/7.txt; echo '8*.txt text eol=crlf' | tee a/.gitattributes > c/.gitattributes)");
    bench.paths.owner = geteuid() == 0 ? std::optional<uid_t>(4242) : std::nullopt;
    Task task = Bench::task("t1");
    bench.prepare(task);
    CHECK(bench.inside("cat a/8.txt b/8.txt c/8.txt c/7.txt") == "a8\r\nb8\nc8\r\nc7");
    CHECK(bench.inside("find a b c -type f -printf '%U\\n' | sort -u") ==
          std::to_string(bench.paths.owner.value_or(geteuid())));
    // This trusts the index, so it names each file that lies otherwise than was noted.
    CHECK(bench.inside("git diff-files --name-only").empty());
    CHECK_FALSE(bench.store(task).changed);
}

TEST_CASE("a tree that git refuses is not checked out, and writes nothing outside") {
    Bench bench("echo 1 > a");
    const auto is_refused = [&](const std::string& listing) {
        const CommitId commit(sh(bench.mirror, R"(file=$(echo 1 | git hash-object -w --stdin)
            up=$(printf .. | git hash-object -w --stdin)
            folder=$(printf "100644 blob $file\tplanted\n" | git mktree)
            git -c user.name=Test -c user.email=test@localhost commit-tree -m odd \
                $({ )" + listing + "; } | git mktree --missing)"));
        remove_tree(bench.paths.tree);
        return !guarded([&] { check_out(bench.job_mirror(), commit, bench.paths); });
    };
    CHECK_FALSE(is_refused(R"(printf "40000 tree $folder\tplain\n")"));
    {
#ifdef __SANITIZE_ADDRESS__
        const __lsan::ScopedDisabler unwatched; // libgit2 1.5 leaks each path that it refuses.
#endif
        CHECK(is_refused(R"(printf "40000 tree $folder\t..\n")"));
        CHECK(is_refused(R"(printf "40000 tree $folder\t.Git\n")"));
    }
    CHECK(is_refused(R"(printf "120000 blob $up\tboth\n40000 tree $folder\tboth\n")"));
    CHECK_FALSE(fs::exists(bench.scratch.path / "planted"));
    // The last of many entries is another thread's.
    CHECK(is_refused(R"(seq -f "100644 blob $file@%g" 2500 | tr @ '\t'; printf '100644 blob %040d\tz\n' 7)"));
}

TEST_CASE("nothing that an agent leaves stops or steers a capture") {
    Bench bench("echo 1 > piped; mkdir swapped; echo 1 > swapped/x");
    write_file(bench.scratch.path / "outside/x", "*\n");
    Task task = Bench::task("t1");
    const Stored stored =
        bench.work(task, R"(rm -r .git piped swapped; mkfifo .git piped .gitignore .gitattributes
        ln -s ../outside swapped; git init -q nested; echo 1 > nested/file; ln -s ../../outside/x nested/.gitignore
        mkdir shut .GIT; echo 1 > shut/file; chmod 0 shut/file shut; echo 1 > .GIT/x; ln -s x .gitmodules
        mkdir -p $(seq -s/ 1000 1300))");
    CHECK(bench.files(stored.commit) == "nested/.gitignore nested/file shut/file swapped");
    CHECK(stored.left_out.size() == 3);
    CHECK(has(stored.left_out, LeftOut{".GIT/x", "git refuses this name"}));
    sh(bench.mirror, "git fsck");
}

TEST_CASE("skipped submodules, raw files under LFS and line ends come back as they were") {
    Bench bench(
        R"(printf '*.bin filter=lfs -text\n*.bat text eol=crlf\n' > .gitattributes; echo pointer > a.bin
        printf 'a\n' > run.bat; printf 'a\r\n' > dos.txt; printf '[submodule "sub"]\n\tpath = sub\nupdate = none\n' > .gitmodules
        mkdir sub; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,sub)");
    Task task = Bench::task("t1");
    CHECK(bench.open()->notes.size() == 1);
    CHECK(bench.prepare(task).notes.size() == 1);
    CHECK(read_file(bench.paths.tree / "run.bat").value() == "a\r\n");
    CHECK(bench.inside("git status --porcelain").empty());
    CHECK_FALSE(bench.work(task, "touch *; git init -q sub; echo 1 > sub/x").changed);
    CHECK_FALSE(bench.work(task, "rmdir sub").changed);
    const Stored stored = bench.work(task, R"(printf 'b\r\n' | tee -a run.bat dos.txt; git rm -q sub)");
    CHECK(bench.file(stored.commit, "run.bat") == "a\nb\n");
    CHECK(bench.file(stored.commit, "dos.txt") == "a\r\nb\r\n");
    CHECK_FALSE(contains(bench.files(stored.commit), "sub"));
}

TEST_CASE("a submodule without its folder stays only if .gitmodules has its very path") {
    Bench bench(R"(for name in lib lib2 'c#'; do
            mkdir $name; git config -f .gitmodules submodule.$name.path $name
            git config -f .gitmodules submodule.$name.update none
            git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,$name
        done)");
    Task task = Bench::task("t1");
    const Stored stored = bench.work(task, "git rm -q lib; rmdir lib2 c#");
    CHECK(bench.files(stored.commit) == ".gitmodules c# lib2");
}

TEST_CASE("huge files, dependency folders and secrets stay out, and are listed") {
    remember_secret("hunter2-is-the-secret");
    Bench bench("seq 2000 > big; echo hunter2-is-the-secret > old; echo 1 > conf; mkdir -p v/node_modules; "
                "echo 1 > v/node_modules/a");
    bench.config.settings.max_file_size = 2 * kib;
    Task task = Bench::task("t1");
    task.report.summary = "Used hunter2-is-the-secret.";
    const Stored stored = bench.work(task, R"(mv big moved; seq 3000 > huge; echo more >> old; cat old > conf
        mkdir node_modules py site-packages; echo 1 | tee node_modules/x py/pyvenv.cfg v/node_modules/b
        echo 1 > site-packages/x)");
    CHECK(bench.files(stored.commit) == "conf moved old v/node_modules/a v/node_modules/b");
    CHECK(bench.file(stored.commit, "conf") == "1\n");
    CHECK(contains(bench.file(stored.commit, "old"), "more"));
    Strings named;
    std::ranges::transform(stored.left_out, std::back_inserter(named), &LeftOut::path);
    std::ranges::sort(named);
    CHECK(named == Strings{"conf", "huge", "node_modules/", "py/", "site-packages/"});
    bench.land(task);
    CHECK(sh(bench.mirror, "git log -1 --format=%B job/j1") ==
          "Do t1\n\nUsed [secret].\n\nLoops-Job: j1\nLoops-Task: t1\nLoops-Role: backend");
}

TEST_CASE("artifacts are stored though ignored, and what setup did is not") {
    Bench bench("echo out > .gitignore; echo 1 > lock; echo 1 > removed");
    Task task = Bench::task("t1");
    task.artifacts = {"out/a/report.md", "out/*.xml", "absent.txt"};
    bench.prepare(task);
    bench.inside("mkdir -p out/a node_modules; rm removed; echo 2 | tee lock made node_modules/x "
                 "out/a/report.md out/a/junk out/t.xml");
    const Stored stored = bench.store(task, {"lock", "made", "removed", "node_modules/x"});
    CHECK(bench.files(stored.commit) == ".gitignore lock out/a/report.md out/t.xml removed");
    CHECK(bench.file(stored.commit, "lock") == "1\n");
    CHECK(stored.missing_artifacts == Strings{"absent.txt"});
    CHECK(stored.left_out.empty());
}

TEST_CASE("a folder as an artifact brings ignored files only if all of it is ignored") {
    Bench bench(R"(printf 'dist\nreports/*\n*.o\n' > .gitignore)");
    Task task = Bench::task("t1");
    task.artifacts = {"dist", "reports/", "src"};
    const Stored stored = bench.work(task, R"(mkdir -p dist/js dist/node_modules reports src
        echo 1 | tee dist/js/a.o dist/node_modules/x reports/r src/a.c src/a.o)");
    CHECK(bench.files(stored.commit) == ".gitignore dist/js/a.o reports/r src/a.c");
    CHECK(stored.missing_artifacts.empty());
}

TEST_CASE("keys and tokens are told from code that only speaks of them") {
    std::string noise;
    for (int i = 0; i < 64; ++i) {
        noise += static_cast<char>((i % 2 == 0 ? 'a' : 'A') + i * 7 % 26);
    }
    const std::string first_line = std::string("-----BEGIN RSA ") + "PRIVATE KEY-----";
    for (const std::string& leak : {join({first_line, noise}, "\n"), join({first_line, noise}, "\\n"),
                                    "t=ghp_" + noise.substr(0, 36)}) {
        CHECK(content_exclusion(leak, "", {}));
        CHECK_FALSE(content_exclusion(leak + "\nmore", leak, {}));
    }
    for (const std::string& harmless : {"if (text == \"" + first_line + "\")", "ghp_" + std::string(36, 'x'),
                                        "-----BEGIN PUBLIC KEY-----\n" + noise, "graghp_" + noise}) {
        CHECK_FALSE(content_exclusion(harmless, "", {}));
    }
}

} // namespace loops::upstream
