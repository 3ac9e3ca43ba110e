#include "bench.h"
#include "upstream/repair.h"

namespace loops::upstream {
namespace {

/// lib has the tags v1, v2, v3 and, beside v2, fork. It has inner as a submodule. The job's base has lib at
/// v1.
constexpr const char* with_submodules = R"(
    export GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0=Test
    export GIT_CONFIG_KEY_1=user.email GIT_CONFIG_VALUE_1=test@localhost
    version() { echo $1 > version; git add -A; git commit -qm $1; git tag -am $1 $1; }
    (git init -qb main ../inner; cd ../inner; version i1; version i2)
    (git init -qb trunk ../lib; cd ../lib; git submodule -q add ../inner deep/inner; echo '*.o' > .gitignore
     git -C deep/inner checkout -q i1; version v1; git checkout -qb side; version fork; git checkout -q trunk
     git -C deep/inner checkout -q i2; version v2; version v3)
    git submodule -q add ../lib lib; git -C lib checkout -q v1)";

std::string lib_commit(const Bench& bench, const std::string& name) {
    return sh(bench.scratch.path / "lib", "git rev-parse " + name + "^{commit}");
}

std::string link_in(const Bench& bench, const CommitId& commit, const std::string& path = "lib") {
    return sh(bench.mirror, "git rev-parse " + commit + ':' + path);
}

} // namespace

TEST_CASE("git works in submodules with no server") {
    Bench bench(with_submodules);
    CHECK(bench.prepare(Bench::task("t1")).notes.empty());
    const std::string latest = lib_commit(bench, "v3");
    sh(bench.scratch.path, "rm -rf lib inner");
    CHECK(bench.inside("cat lib/version lib/deep/inner/version; git status --porcelain") == "v1\ni1");
    CHECK(bench.inside("git submodule update --init --recursive; git -C lib fetch; git -C lib describe") ==
          "v1");
    CHECK(bench.inside("rm -r lib; git submodule -q update --init --recursive; cat lib/deep/inner/version") ==
          "i1");
    CHECK(bench.inside("git submodule -q update --remote; git -C lib rev-parse HEAD") == latest);
    CHECK(bench.inside("cd lib; git checkout -q trunk; git pull -q; cat version") == "v3");
}

TEST_CASE("a bump lands however it was made") {
    Bench bench(with_submodules);
    for (const std::string& script :
         Strings{"git -C lib checkout -q v3", "git -C lib checkout -q trunk; git commit -qam bump",
                 "git -C lib checkout -q v3; git -C lib submodule -q update",
                 "git update-index --cacheinfo 160000," + lib_commit(bench, "v3") + ",lib"}) {
        CAPTURE(script);
        Task task = Bench::task(random_id());
        const Stored stored = bench.work(task, script);
        CHECK(stored.left_out.empty());
        CHECK(link_in(bench, stored.commit) == lib_commit(bench, "v3"));
        bench.prepare(task);
        CHECK(bench.inside("cat lib/version lib/deep/inner/version; git status --porcelain") == "v3\ni2");
    }
}

TEST_CASE("a bump that setup made does not land") {
    Bench bench(with_submodules);
    const auto lands = [&](const char* version) {
        Task task = Bench::task(random_id());
        bench.prepare(task);
        bench.inside(std::string("git -C lib checkout -q ") + version);
        return bench.store(task, {"lib/version"}).changed;
    };
    CHECK_FALSE(lands("fork"));
    CHECK(lands("v2")); // It changes more than the by-product.
}

TEST_CASE("a commit that the mirror lacks is fetched, on a branch or not") {
    Bench bench(with_submodules);
    sh(bench.scratch.path / "lib", R"(git config user.name T; git config user.email t@localhost
        git commit -q --allow-empty -m new; git update-ref refs/pull/1 $(git commit-tree -m hidden HEAD:))");
    for (const char* name : {"trunk", "refs/pull/1"}) {
        Task task = Bench::task(random_id());
        const Stored stored =
            bench.work(task, "git update-index --cacheinfo 160000," + lib_commit(bench, name) + ",lib");
        CHECK(link_in(bench, stored.commit) == lib_commit(bench, name));
    }
}

TEST_CASE("a commit that the submodule's server lacks is left out") {
    Bench bench(with_submodules);
    for (const std::string& script : Strings{"cd lib; echo mine > version; git commit -qam mine",
                                             "git -C lib checkout -q " + bench.job.branch.base}) {
        Task task = Bench::task(random_id());
        const Stored stored = bench.work(task, script);
        CHECK_FALSE(stored.changed);
        REQUIRE(stored.left_out.size() == 1);
        CHECK(contains(stored.left_out[0].text(), "lib has no commit"));
    }
}

TEST_CASE("an edit in a submodule is named, and what is no edit is not") {
    Bench bench(with_submodules);
    const auto told = [&](const std::string& script, const Strings& by_products = {}) {
        Task task = Bench::task(random_id());
        bench.prepare(task);
        bench.inside(script);
        const Stored stored = bench.store(task, by_products);
        return stored.left_out.empty() ? "" : stored.left_out[0].text();
    };
    CHECK(contains(told("echo x > lib/version"), "changes to lib/version cannot"));
    CHECK(contains(told("rm lib/version; echo x > lib/new"), "lib/new, lib/version"));
    CHECK(contains(told("echo lib/ > .gitignore; git config -f .gitmodules submodule.lib.ignore dirty; "
                        "echo x > lib/new.c"),
                   "lib/new.c"));
    CHECK(contains(told("echo x > lib/deep/inner/version"), "lib/deep/inner/version"));
    CHECK(contains(told("git -C lib/deep/inner checkout -q i2"), "lib/deep/inner cannot"));
    CHECK(contains(told("git -C lib checkout -q v2; chmod +x lib/version"), "lib/version"));
    CHECK(contains(told("echo 'gitdir: ../../lib/.git' > lib/.git; echo x > lib/version"), "lib/version"));
    CHECK(told("touch lib/version lib/a.o; mkdir lib/__pycache__; touch lib/__pycache__/a").empty());
    CHECK(told("echo x > lib/version; echo x > lib/made", {"lib/version", "lib/made"}).empty());
    CHECK(told("git submodule -q deinit --all -f").empty());
}

TEST_CASE("a submodule can be moved, removed, or turned into files") {
    Bench bench(with_submodules);
    const auto files_after = [&](const std::string& script) {
        Task task = Bench::task(random_id());
        const Stored stored = bench.work(task, script);
        return stored.left_out.empty() ? bench.files(stored.commit) : stored.left_out[0].text();
    };
    CHECK(files_after("git mv lib other") == ".gitmodules other");
    CHECK(files_after("git rm -q lib; git rm -qf .gitmodules").empty());
    CHECK(files_after("git rm -q --cached lib; rm -r lib/.git* lib/deep; git add lib") ==
          ".gitmodules lib/version");
}

TEST_CASE("of two bumps the later one lands, and two that part ways conflict") {
    Bench bench(with_submodules);
    Task later = Bench::task("t1");
    Task aside = Bench::task("t2");
    bench.work(later, "git -C lib checkout -q v3");
    bench.work(aside, "git -C lib checkout -q fork");
    bench.land_script("git -C lib checkout -q v2");
    CHECK(bench.land(later).empty());
    CHECK(link_in(bench, bench.job.branch.tip) == lib_commit(bench, "v3"));
    const auto conflicts = bench.land(aside);
    REQUIRE(conflicts.size() == 1);
    CHECK(contains(conflicts[0].detail, lib_commit(bench, "fork")));
    bench.work(aside, "grep -q v3 lib/version; git -C lib checkout -q fork");
    CHECK(bench.land(aside).empty());
    CHECK(link_in(bench, bench.job.branch.tip) == lib_commit(bench, "fork"));
}

TEST_CASE("a path that an agent writes into .gitmodules is not read") {
    Bench bench(with_submodules);
    make_repository(bench.scratch.path / "private", "echo secret > file");
    const std::string commit = sh(bench.scratch.path / "private", "git rev-parse HEAD");
    Task task = Bench::task("t1");
    const Stored stored =
        bench.work(task, R"(printf '[submodule "p"]\npath = p\nurl = ../private\n' >> .gitmodules
        git update-index --add --cacheinfo 160000,)" +
                             commit + ",p");
    CHECK(contains(stored.left_out.at(0).reason, "is not in the base's .gitmodules"));
    CHECK_FALSE(git::Repository(bench.mirror).has_commit(CommitId(commit)));
}

TEST_CASE("a submodule that cannot be fetched stops the job, unless it is not wanted") {
    Bench bench(with_submodules);
    sh(bench.scratch.path, "rm -rf lib");
    CHECK(contains(bench.open()->notes.at(0), "may lack newer commits"));
    remove_tree(bench.mirror);
    CHECK(contains(complaint(bench.open()), "the submodule lib: cannot fetch"));
    sh(bench.origin, "git config -f .gitmodules submodule.lib.update none; git commit -qm skip .gitmodules");
    CHECK(bench.open()->notes.at(0).ends_with("not stored: lib"));
    bench.prepare(Bench::task("t1"));
    CHECK(bench.inside("git submodule -q update --init --recursive; ls lib").empty());
}

TEST_CASE("a repair brings the submodules back") {
    Bench bench(with_submodules);
    sh(bench.mirror, "rm -rf objects/?? trusted-urls");
    repair_mirror(bench.job_mirror(), {});
    bench.prepare(Bench::task("t1"));
    CHECK(bench.inside("cat lib/deep/inner/version") == "i1");
}

TEST_CASE("a SHA-256 repository and a partial clone are refused for good, with the cure") {
    Bench bench("seq 9 > a; git add a; git commit -qm a; seq 8 > a; git config uploadpack.allowFilter true");
    sh(bench.scratch.path, R"(git clone -q --filter=blob:none "file://$PWD/origin" partial
        git init -q --object-format=sha256 wide
        git -C wide -c user.name=T -c user.email=t@localhost commit -q --allow-empty -m one)");
    for (const auto& [name, cause] : {std::pair("wide", "SHA-256"), std::pair("partial", "partial clone")}) {
        for (const std::string protocol : {"0", "2"}) { // Each has its own words.
            sh(bench.mirror, "rm -rf objects/?? refs/*/*; git config protocol.version " + protocol);
            bench.job.repo = bench.scratch.path / name;
            const auto opened = bench.open();
            REQUIRE(contains(complaint(opened), cause));
            CHECK(opened.error().kind() == ErrorKind::failed);
        }
    }
}

} // namespace loops::upstream
