#include "sandbox/bench.h"
#include "sandbox/by_products.h"
#include "sandbox/mounts.h"

#include <csignal>
#include <sys/stat.h>

namespace loops::sandbox {

TEST_CASE("connections wait for the gateway, also when it is bound anew") {
    if (!fs::exists("/bin/busybox")) {
        MESSAGE("Left out, because busybox is missing: the forwarded port");
        return;
    }
    on_every_runtime([](Bench& bench) {
        bench.sandbox.limits.idle = 2s;
        bench.start(R"(get() { busybox wget -Y off -qO- "$1"; }
            get "$OPENAI_BASE_URL/one"; touch first; until [ -e go ]; do sleep 0.02; echo >&2; done
            touch asking; get "$ANTHROPIC_BASE_URL/two" | wc -c)");
        {
            const SocketServer gateway(bench.folder.gateway_socket(), [](const std::string& head) {
                return http_answer(200, head.substr(0, 12));
            });
            bench.await("first");
        }
        write_file(bench.folder.workspace() / "go", "");
        bench.await("asking");
        std::this_thread::sleep_for(bench.kind == RuntimeKind::host ? 2500ms : 200ms); // Held is not idle.
        const SocketServer gateway(bench.folder.gateway_socket(), [](const std::string&) {
            return http_answer(200, std::string(5'000'000, 'x'));
        });
        CHECK(bench.finish().ending == Ending::exited);
        CHECK(bench.out() == "GET /v1/one 5000000\n");
    });
}

TEST_CASE("what setup starts and exports lasts through the command") {
    on_every_runtime([](Bench& bench) {
        bench.launch.setup =
            R"(mkdir "$HOME/bin"; echo 'echo "$MOOD"' > "$HOME/bin/tool"; chmod +x "$HOME/bin/tool"
            cd "$HOME"; ln -s bin/tool link; export MOOD="it's
set"; sleep 600 & export SERVER=$!; echo prepared; exit 0)";
        CHECK(bench.run(R"(sh "$HOME/link"; kill -0 $SERVER && touch here)").exit_code == 0);
        CHECK(bench.out() == "it's\nset\n");
        CHECK(*read_file(bench.folder.setup_log()) == "prepared\n");
        CHECK(fs::exists(bench.folder.workspace() / "here"));
    });
}

TEST_CASE("the command is looked up in the PATH that setup leaves") {
    Bench bench(RuntimeKind::host);
    bench.launch.setup = R"(trap 'echo mine' EXIT; mkdir bin; echo 'loops-guest done ok' > bin/tool
        chmod +x bin/tool; PATH=bin:/usr/bin:/bin)";
    bench.launch.command = {"tool"};
    CHECK(bench.run("").exit_code == 0);
    CHECK(fs::exists(bench.folder.result()));
}

TEST_CASE("a failed setup ends the run, or is told to the agent") {
    Bench bench(RuntimeKind::host);
    bench.launch.setup = "set -e; export EARLY=yes; echo no such package; (exit 3); echo unreached";
    bench.launch.stdin_file = bench.folder.task() / "prompt.md";
    write_file(bench.launch.stdin_file, "the prompt\n");
    const std::string script = R"(cat; echo $LOOPS_SETUP_FAILED $EARLY; cat "$LOOPS_SETUP_LOG")";
    SUBCASE("ends") {
        const ExitRecord record = bench.run(script);
        CHECK(record.ending == Ending::setup_failed);
        CHECK(record.exit_code == 3);
        CHECK(bench.out().empty());
    }
    SUBCASE("told") {
        bench.launch.setup_failure = SetupFailure::is_told_to_the_agent;
        CHECK(bench.run(script).exit_code == 0);
        CHECK(bench.out().ends_with("    no such package\n\nthe prompt\n3 yes\nno such package\n"));
    }
}

TEST_CASE("the by-products of setup are those that the command left alone") {
    Bench bench(RuntimeKind::host);
    for (const char* name : {"untouched", "lock", "removed", "restored"}) {
        write_file(bench.folder.workspace() / name, "old");
    }
    bench.launch.setup =
        "mkdir deps .git; touch deps/a .git/index; echo a > both; echo b > lock; rm removed restored";
    bench.run("echo b > both; touch restored own");
    CHECK(keys_of(read_by_products(bench.folder.run(), bench.folder.workspace())) ==
          Strings{"deps/a", "lock", "removed"});
}

TEST_CASE("the guest enforces its limits by itself") {
    Bench bench(RuntimeKind::host);
    Limits& limits = bench.sandbox.limits;
    SUBCASE("timeout") {
        limits.timeout = 200ms;
        CHECK(bench.run("while echo busy; do sleep 0.01; done").ending == Ending::timeout);
    }
    SUBCASE("timeout in setup") {
        limits.timeout = 200ms;
        bench.launch.setup = "sleep 600";
        CHECK(bench.run("true").ending == Ending::timeout);
    }
    SUBCASE("idle, beside a server that chatters") {
        limits.idle = 500ms;
        bench.launch.setup = "while echo tick; do sleep 0.05; done &";
        CHECK(bench.run("sleep 600").ending == Ending::idle);
    }
    SUBCASE("a change to a file is life") {
        limits.idle = 2s;
        CHECK(bench.run("for i in $(seq 25); do echo $i > work; sleep 0.1; done").ending == Ending::exited);
    }
    SUBCASE("grace") {
        limits.grace = 100ms;
        CHECK(bench.run("loops-guest done; sleep 600").ending == Ending::lingered);
    }
}

TEST_CASE("the command is told a deadline that counts from the sandbox's start") {
    Bench bench(RuntimeKind::host);
    bench.sandbox.limits.timeout = 1h;
    bench.launch.setup = "true";
    SUBCASE("with setup") { bench.launch.setup_timeout.reset(); }
    SUBCASE("after a setup with its own time") { bench.launch.setup_timeout = 10h; }
    const std::string earliest = iso_time(wall_time() + 1h - 1s);
    bench.run("printf $LOOPS_DEADLINE");
    CHECK(bench.out() >= earliest);
    CHECK(bench.out() <= iso_time(wall_time() + 1h + 1s));
}

TEST_CASE("a missing program is named") {
    Bench bench(RuntimeKind::host);
    bench.launch.command = {"no-such-agent"};
    bench.launch.env = {{"PATH", "/usr/bin"}};
    const ExitRecord record = bench.run("");
    CHECK(record.ending == Ending::not_started);
    CHECK(record.detail == "cannot run no-such-agent: No such file or directory");
}

TEST_CASE("a log keeps its head and tail, and no secret (invariant 7)") {
    Bench bench(RuntimeKind::host);
    bench.sandbox.limits.log = 4 * kib;
    bench.launch.secrets = {"hunter2hunter2"};
    bench.start(
        "printf 'key hunter2'; until [ -e go ]; do sleep 0.02; done; echo hunter2; seq 300000; printf hunt");
    CHECK(eventually([&] { return bench.out() == "key "; }));
    write_file(bench.folder.workspace() / "go", "");
    bench.finish();
    CHECK(bench.out().size() <= 4 * kib);
    CHECK(bench.out().starts_with("key [secret]\n1\n2\n"));
    CHECK(contains(bench.out(), " bytes left out]\n"));
    CHECK(bench.out().ends_with("299999\n300000\nhunt"));
}

TEST_CASE("nothing outlives the command, and odd modes are mended") {
    Bench bench(RuntimeKind::host);
    bench.run(R"((setsid sleep 600 & echo $! > pid); mkdir -p a/b; echo x > a/b/c; loops-guest done
        chmod 0 a/b/c a/b a "$LOOPS_RESULT" ../run)");
    CHECK(kill(std::stoi(*read_file(bench.folder.workspace() / "pid")), 0) == -1);
    CHECK(fs::status(bench.folder.workspace() / "a/b").permissions() == fs::perms::owner_all);
    CHECK(fs::status(bench.folder.workspace() / "a/b/c").permissions() == fs::perms::owner_read);
    CHECK(read_file(bench.folder.result()));
}

TEST_CASE("the guest refuses a folder that has run") {
    Bench bench(RuntimeKind::host);
    bench.run("echo ran; exit 4");
    const auto again = run_command({.argv = {guest_program(), "supervise", bench.folder.control()}});
    CHECK(contains(again->err, "has run before"));
    CHECK(bench.out() == "ran\n");
    CHECK(read_exit_record(bench.folder)->exit_code == 4);
}

TEST_CASE("a result is taken from words or stdin, and a question cannot be empty") {
    const Scratch scratch;
    const Environment env{{"LOOPS_RESULT", scratch.path / "r"}};
    CHECK(run_command({.argv = {guest_program(), "blocked"}, .env = env})->exit_code == 2);
    CHECK_FALSE(fs::exists(scratch.path / "r"));
    CHECK(run_command({.argv = {guest_program(), "changes-requested", "-"}, .env = env, .input = "a\nb\n"})
              ->succeeded());
    CHECK(trim(*read_file(scratch.path / "r")) == R"({"status":"changes_requested","summary":"a\nb"})");
}

TEST_CASE("what a sandbox leaves in run/ is not trusted") {
    const Scratch scratch;
    const Folder folder{scratch.path};
    const fs::path record = folder.run() / "exit.json";
    for (const char* text :
         {"", "[]", R"({"ending":"exited"})", R"({"ending":3,"exit_code":0,"finished_at_ms":1})",
          R"({"ending":"exited","exit_code":1e99,"finished_at_ms":1})"}) {
        write_file(record, text);
        CHECK_FALSE(read_exit_record(folder));
    }
    write_file(record, R"({"ending":"idle","exit_code":0,"finished_at_ms":1})");
    CHECK(read_exit_record(folder));
    fs::rename(record, scratch.path / "real");
    fs::create_symlink(scratch.path / "real", record);
    CHECK_FALSE(read_exit_record(folder));
    fs::remove(record);
    mkfifo(record.c_str(), 0600);
    CHECK_FALSE(read_exit_record(folder));
}

} // namespace loops::sandbox
