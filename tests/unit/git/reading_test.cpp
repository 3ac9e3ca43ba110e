#include "base/patterns.h"
#include "git/changes.h"
#include "git/patch.h"
#include "git/transport.h"
#include "run_git.h"
#include "scratch.h"

#include <random>

namespace loops::git {

TEST_CASE("changes are listed with their kinds, and git applies their patch") {
    const Scratch scratch;
    const fs::path& repo = scratch.path;
    make_repository(repo,
                    R"(seq 50 > moved; seq 3 > edited; echo x > gone; printf '\0a' > image; echo t > turned
                             echo m > mode)");
    const CommitId from(sh(repo, "git rev-parse HEAD"));
    SUBCASE("of small files") {}
    SUBCASE("beside a large one") { sh(repo, "seq 100000 > large"); }
    const CommitId to(sh(repo, R"(mkdir d; mv moved d/there; printf '1\n3\n4\n5' > edited; rm gone turned
        ln -s edited turned; printf '\0b' > image; echo new > 'é "x"'; : > empty; chmod +x mode; echo s > 'a b'
        git add -A; git commit -qm next; git rev-parse HEAD)"));
    const fs::path mirror = repo / ".git";

    Strings seen;
    for (const Change& change : changes(mirror, from, to)) {
        seen.push_back(std::string(name_of(change.kind)) + ' ' + change.old_path + '>' + change.path + " +" +
                       std::to_string(change.added) + " -" + std::to_string(change.removed));
    }
    for (const char* expected : {"renamed moved>d/there +0 -0", "modified >edited +2 -1",
                                 "deleted >gone +0 -1", "modified >image +0 -0", "added >é \"x\" +1 -0"}) {
        CHECK_MESSAGE(has(seen, expected), join(seen, "\n"));
    }
    CHECK(has(seen, "added >large +100000 -0") == fs::exists(repo / "large"));
    CHECK(Patch{mirror, from, to}.beginning(13) == "diff --git a/");
    CHECK_THROWS_WITH((Patch{mirror, from, to}).read([](std::string_view) -> bool { throw Error("full"); }),
                      "full");
    CHECK(first_parent(mirror, to) == from);
    CHECK(list_files(mirror, from) == Strings{"edited", "gone", "image", "mode", "moved", "turned"});
    CHECK(file_at(mirror, from, "gone") == "x\n");
    for (const char* path : {"gone", "d", "turned", "edited/x", ""}) {
        CHECK_FALSE(file_at(mirror, to, path));
    }
    Patch{mirror, from, to}.save(mirror / "the.patch");
    CHECK(
        sh(repo, "git checkout -q HEAD~; git apply --index .git/the.patch; git diff --cached " + to).empty());
}

TEST_CASE("git applies the patch of any one change") {
    const Scratch scratch;
    const fs::path& repo = scratch.path;
    make_repository(
        repo, R"(seq 50 > a; seq 9000 | tr '\n' '\0' > bin; : > empty; seq 70 90 > 'a b'; ln -s a link)");
    const CommitId from(sh(repo, "git rev-parse HEAD"));
    for (const std::string script :
         {"mv a b; chmod +x b", "mv a b; echo x >> b; chmod +x b", "mv bin b; echo x >> b", "mv bin b",
          "rm bin", "chmod +x bin", "rm empty", "mv empty e", ": > 'e f'", "mv 'a b' 'c é'; echo x >> 'c é'",
          "chmod +x 'a b'", "rm link; seq 50 > link", "mv link l", "mv a t; mkdir a; mv t a/a",
          "printf 'x\\r\\n' >> a", ": > bin"}) {
        CAPTURE(script);
        sh(repo, "git reset -q --hard " + from);
        const CommitId to(sh(repo, script + "; git add -A; git commit -qm x; git rev-parse HEAD"));
        Patch{repo / ".git", from, to}.save(repo / ".git/the.patch");
        const auto rest = guarded([&] {
            return sh(repo,
                      "git reset -q --hard HEAD~; git apply --index .git/the.patch; git diff --cached " + to);
        });
        CHECK((rest ? *rest : rest.error().message()) == std::string());
    }
}

TEST_CASE("ignore rules agree with git on random patterns") {
    const Scratch scratch;
    make_repository(scratch.path, "");
    const Strings pieces{"a", "b", "*", "**", "*.c", "x.c", "?", "[ab]", "[!a]*"};
    const Strings paths{"x.c", "b", "a/x.c", "a/a", "a/b/x.c", "a/b/a", "a/b/b/b", "a/b/b/y.c"};
    for (const std::string& path : paths) {
        write_file(scratch.path / path, "");
    }
    std::mt19937 random(7);
    const auto rules_text = [&] {
        std::string text = "# a comment\n";
        for (auto lines = random() % 4; lines > 0; --lines) {
            text += random() % 3 == 0 ? "!" : "";
            text += random() % 4 == 0 ? "/" : "";
            text += pieces[random() % pieces.size()];
            while (random() % 3 == 0) {
                text += '/' + pieces[random() % pieces.size()];
            }
            text += random() % 4 == 0 ? "/" : "";
            text += random() % 4 == 0 ? " \r\n" : "\n";
        }
        return text;
    };
    for (int round = 0; round < 150; ++round) {
        const std::string top = rules_text();
        const std::string inner = rules_text();
        write_file(scratch.path / ".gitignore", top);
        write_file(scratch.path / "a/.gitignore", inner);
        const Strings visible =
            split(sh(scratch.path, "git ls-files -o --exclude-per-directory=.gitignore"), '\n');
        for (const std::string& path : paths) {
            IgnoreRules rules = IgnoreRules().with("", top);
            bool ignored = false;
            for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
                ignored = ignored || rules.ignores(path.substr(0, slash), true);
                rules = slash == 1 ? rules.with("a/", inner) : rules;
            }
            CHECK_MESSAGE((ignored || rules.ignores(path, false)) != has(visible, path), path, "\n", top,
                          inner);
        }
    }
}

TEST_CASE("an artifact is a file, a folder or a pattern, from the top") {
    CHECK(covers("./dist/", "dist/a/b.js"));
    CHECK(covers("out/*.xml", "out/a.xml"));
    CHECK(covers("**/report.md", "a/b/report.md"));
    CHECK(covers("app/[id]/page.tsx", "app/[id]/page.tsx"));
    CHECK_FALSE(covers("report.md", "a/report.md"));
    CHECK_FALSE(covers("", "a"));
    CHECK(may_cover_inside("out/x/*.xml", "out"));
    CHECK_FALSE(may_cover_inside("out/x/*.xml", "out/y"));
}

TEST_CASE("only a fault of the network is worth waiting for") {
    CHECK(failure_kind_in("fatal: unable to access 'x': Could not resolve host: x") == FailureKind::network);
    CHECK(failure_kind_in("The requested URL returned error: 503") == FailureKind::network);
    CHECK(failure_kind_in("git@x: Permission denied (publickey).\nConnection closed") == FailureKind::login);
    CHECK(failure_kind_in("remote: tests timed out\n ! [remote rejected] a -> a") == FailureKind::refusal);
    CHECK(failure_kind_in("error: RPC failed; HTTP 413\nthe remote end hung up unexpectedly") ==
          FailureKind::refusal);
}

} // namespace loops::git
