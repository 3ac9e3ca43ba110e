#include "sandbox/bench.h"
#include "sandbox/docker/engine.h"

#include <atomic>
#include <csignal>
#include <sys/wait.h>

namespace loops::sandbox {

TEST_CASE("a sandbox runs its command, and is listed until it is removed") {
    on_every_runtime([](Bench& bench) {
        CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::absent);
        write_file(bench.folder.task() / "prompt.md", "the prompt\n");
        bench.launch.stdin_file = bench.runtime->places(bench.sandbox).task / "prompt.md";
        bench.launch.env = {{"TASK_ID", "two\nlines"}};
        const ExitRecord record =
            bench.run(R"(cat; echo "$TASK_ID" > made; touch "$HOME/h"; echo oops > /dev/stderr
            loops-guest no-change 'it is "fine"'; cp "$LOOPS_TASK_DIR/out/result.json" copy; exit 7)");
        CHECK(record.ending == Ending::exited);
        CHECK(record.exit_code == 7);
        CHECK(bench.wait().exit_code == 7);
        CHECK(bench.out() == "the prompt\n");
        CHECK(bench.err() == "oops\n");
        CHECK(*read_file(bench.folder.workspace() / "made") == "two\nlines\n");
        CHECK(fs::exists(bench.folder.home() / "h"));
        CHECK(trim(*read_file(bench.folder.result())) ==
              R"({"status":"no_change","summary":"it is \"fine\""})");
        CHECK(bench.runtime->list() == std::vector<AttemptId>{"try1"});
        CHECK_NOTHROW(bench.runtime->remove("try1"));
        CHECK_NOTHROW(bench.runtime->remove("try1"));
        CHECK_NOTHROW(bench.runtime->stop(bench.sandbox));
        CHECK(bench.runtime->list().empty());
    });
}

TEST_CASE("another daemon adopts a sandbox, and it never runs twice (invariant 2)") {
    on_every_runtime([](Bench& bench) {
        bench.prepare("echo ran >> runs; until [ -e go ]; do sleep 0.02; done");
        {
            const std::jthread rival(
                [&] { (void)make_runtime(bench.kind, bench.home, {})->start(bench.sandbox, {}); });
            CHECK(eventually([&] { return static_cast<bool>(bench.runtime->start(bench.sandbox, {})); }));
        }
        bench.await("runs");
        bench.runtime = make_runtime(bench.kind, bench.home, {});
        CHECK(bench.runtime->start(bench.sandbox, {}));
        CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::live);

        const auto told = std::make_shared<std::atomic<int>>();
        bench.runtime->watch(bench.sandbox, [told] { *told += 1; });
        bench.runtime->watch(bench.sandbox, [told] { *told += 10; });
        write_file(bench.folder.workspace() / "go", "");
        CHECK(eventually([&] { return *told > 0; }));
        CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::ended);
        CHECK(bench.runtime->start(bench.sandbox, {}));
        CHECK_NOTHROW(bench.runtime->remove("try1"));
        CHECK(bench.runtime->start(bench.sandbox, {}));
        CHECK(*read_file(bench.folder.workspace() / "runs") == "ran\n");
        CHECK(*told == 1);
        CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
    });
}

TEST_CASE("stop ends even a command that ignores signals") {
    on_every_runtime([](Bench& bench) {
        bench.start("trap '' TERM; touch up; sleep 600");
        bench.await("up");
        CHECK_NOTHROW(bench.runtime->stop(bench.sandbox));
        CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::ended);
        CHECK(bench.finish().ending == Ending::signalled);
    });
}

TEST_CASE("none of the daemon's environment reaches a sandbox") {
    setenv("LOOPS_TEST_PRIVATE", "leaked", 1);
    on_every_runtime([](Bench& bench) {
        bench.run("env");
        CHECK_FALSE(contains(bench.out(), "leaked"));
        CHECK(contains(bench.out(), "https_proxy=http://127.0.0.1:"));
    });
}

TEST_CASE("an isolated sandbox has a plain user, no network and none of the home") {
    on_runtimes({RuntimeKind::docker, RuntimeKind::local}, [](Bench& bench) {
        bench.sandbox.objects = bench.home.state() / "objects";
        bench.sandbox.agent_dir = bench.home.root / "mine";
        write_file(bench.sandbox.objects / "pack", "pack\n");
        write_file(bench.sandbox.agent_dir / "tool", "tool\n");
        bench.launch.env = {{"OUTSIDE", bench.home.root}};
        bench.run(R"(pwd; id -un; cat /loops/objects/pack /agent/tool
            grep : /proc/net/dev | cut -d: -f1 | tr -d ' ' | grep -E '^(lo|eth|en|wl)'
            grep -E 'CapEff|NoNewPrivs' /proc/self/status | cut -f2
            for place in /task /agent /loops/objects /loops/control /etc /bin /tmp /dev/shm "$OUTSIDE"; do
                if touch "$place/new" 2> /dev/null; then echo "$place"; fi
            done)");
        CHECK(bench.out() == "/workspace\nagent\npack\ntool\nlo\n0000000000000000\n1\n/tmp\n/dev/shm\n");
    });
}

TEST_CASE("a sandbox that cannot be made is an error, and can be tried again") {
    on_runtimes({RuntimeKind::docker, RuntimeKind::local}, [](Bench& bench) {
        bench.sandbox.agent_dir = bench.home.root / "absent";
        bench.prepare("true");
        const auto started = bench.runtime->start(bench.sandbox, {});
        REQUIRE_FALSE(started);
        CHECK(contains(started.error().message(), "absent"));
        CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::absent);
        fs::create_directories(bench.sandbox.agent_dir);
        CHECK(bench.runtime->start(bench.sandbox, {}));
        CHECK(bench.finish().exit_code == 0);
    });
}

TEST_CASE("nothing runs in a folder that could not be filled, and it can be filled afresh") {
    on_every_runtime([](Bench& bench) {
        const auto fill_and_start = [&](const std::function<Result<void>()>& fill) {
            remove_tree(bench.folder.root);
            make_parts(bench.folder);
            return bench.runtime->fill_and_start(bench.sandbox, fill, {});
        };
        CHECK(fill_and_start([] { return Result<void>(Error("no room")); }).error().message() == "no room");
        CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::absent);

        REQUIRE(fill_and_start([&] { return guarded([&] { bench.prepare("echo filled"); }); }));
        CHECK(bench.finish().exit_code == 0);
        CHECK(bench.out() == "filled\n");
    });
}

TEST_CASE("a container that was made for a failed fill is not used with the next one") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        make_parts(bench.folder);
        const auto fail_once_created = [&] {
            CHECK(eventually([&] { return !bench.runtime->list().empty(); }));
            return Result<void>(Error("no room"));
        };
        CHECK_FALSE(bench.runtime->fill_and_start(bench.sandbox, fail_once_created, {}));

        bench.sandbox.agent_dir = bench.scratch.path / "agent";
        fs::create_directory(bench.sandbox.agent_dir);
        write_file(bench.sandbox.agent_dir / "word", "mounted\n");
        const auto fill = [&] { return guarded([&] { bench.prepare("cat /agent/word"); }); };
        REQUIRE(bench.runtime->fill_and_start(bench.sandbox, fill, {}));
        bench.finish();
        CHECK(bench.out() == "mounted\n");
    });
}

TEST_CASE("what a killed guest leaves behind is ended too") {
    on_runtimes({RuntimeKind::host}, [](Bench& bench) {
        bench.start("sleep 600 & echo $! > pid; kill -9 $PPID; wait");
        CHECK(bench.wait().exit_code == 137);
        CHECK_FALSE(read_exit_record(bench.folder));
        CHECK(kill(std::stoi(*read_file(bench.folder.workspace() / "pid")), 0) == -1);
    });
}

TEST_CASE("a process that has inherited a sandbox's number is left alone") {
    Bench bench(RuntimeKind::host);
    write_file(bench.home.state() / "sandboxes/host/try1", std::to_string(getpid()) + " 1 earlier-boot\n");
    CHECK(bench.runtime->observe(bench.sandbox).presence == Presence::ended);
    CHECK_NOTHROW(bench.runtime->remove("try1"));
}

TEST_CASE("a container has its caps and labels, and the image's environment") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        bench.run("echo $FROM_IMAGE $PATH");
        CHECK(bench.out() == "kept /loops/bin:/image/bin:/bin\n");
        const std::string facts =
            Engine("").send({.url = "/containers/loops-" + bench.home.id() + "-try1/json"}).body;
        for (const std::string fact :
             {R"("Memory":1610612736)", R"("NanoCpus":1000000000)", R"("PidsLimit":1024)", R"("Init":true)",
              R"("AutoRemove":false)", R"("agent-loops.task":"task1")", R"("agent-loops.attempt":"try1")"}) {
            CHECK_MESSAGE(contains(facts, fact), fact);
        }
    });
}

TEST_CASE("a container's disk counts wherever it writes") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        bench.start(R"(for place in . "$HOME" /tmp /data /open /task/out; do
            head -c 2097152 /dev/urandom > "$place/big"; done; touch up; sleep 600)");
        bench.await("up");
        CHECK(eventually([&] { return *bench.runtime->disk_used(bench.sandbox) / mib == 12; }));
    });
}

TEST_CASE("a memory kill is told apart") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        bench.sandbox.limits.memory = 32 * mib;
        bench.start(R"(awk 'BEGIN { s = "x"; for (i = 0; i < 29; i++) s = s s }'; sleep 0.2)");
        CHECK(bench.wait().out_of_memory);
        CHECK(bench.finish().exit_code == 0);
    });
}

TEST_CASE("more cpus than the machine has is a set-up error") {
    on_runtimes({RuntimeKind::docker}, [](Bench& bench) {
        bench.sandbox.limits.cpus = 5000;
        bench.prepare("true");
        const auto started = bench.runtime->start(bench.sandbox, {});
        REQUIRE_FALSE(started);
        CHECK(started.error().kind() == ErrorKind::bad_input);
        CHECK(contains(started.error().message(), "cpus 5000"));
    });
}

TEST_CASE("an engine that does not answer leaves everything unknown") {
    const Bench bench(RuntimeKind::host);
    const auto docker =
        make_runtime(RuntimeKind::docker, bench.home, {.docker_host = bench.scratch.path / "none"});
    for (const Error& error :
         {guarded([&] { docker->probe(); }).error(), docker->start(bench.sandbox, {}).error(),
          guarded([&] { docker->observe(bench.sandbox); }).error(),
          guarded([&] { docker->stop(bench.sandbox); }).error(),
          guarded([&] { docker->remove("try1"); }).error(), guarded([&] { docker->list(); }).error()}) {
        CHECK(error.kind() == ErrorKind::unavailable);
    }
}

} // namespace loops::sandbox
