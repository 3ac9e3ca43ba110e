#include "base/text.h"
#include "guest/agent/shell.h"
#include "scratch.h"

namespace loops::guest::agent {
namespace {

ShellOutcome run_in(const Scratch& scratch, const std::string& script, Duration timeout = 60s) {
    return run_shell(
        {.script = script, .folder = scratch.path, .timeout = timeout, .text_limit = 300, .flood = 1 * mib});
}

TEST_CASE("a command gives both streams in order and its exit code, with no stdin") {
    const Scratch scratch;
    CHECK(run_in(scratch, "cat; echo a; echo b >&2; printf '\\033[1mc'; exit 3").report ==
          "a\nb\nc\n[exit code 3]");
    CHECK(run_in(scratch, "[[ a == a ]]").report == "[no output]");
}

TEST_CASE("long output keeps its head and tail, and the rest can be searched") {
    const Scratch scratch;
    const std::string report = run_in(scratch, "seq 10000").report;
    CHECK((report.starts_with("1\n2\n") && report.ends_with("\n10000\n") && report.size() < 500));
    const std::size_t start = report.find(" is in ") + 7;
    const fs::path whole = report.substr(start, report.find(" ...]") - start);
    CHECK(contains(*read_file(whole), "\n5000\n"));
    fs::remove(whole);
}

TEST_CASE("a background process outlives its call, and may still print") {
    const Scratch scratch;
    CHECK(run_in(scratch, "mkfifo go out; (read -r _ <go; echo late; echo alive >out) &").succeeded);
    CHECK(run_in(scratch, "echo >go; cat out").report == "alive\n");
}

TEST_CASE("a command that hangs or floods is stopped") {
    const Scratch scratch;
    CHECK(contains(run_in(scratch, "sleep 600", 50ms).report, "still running after"));
    CHECK(contains(run_in(scratch, "seq 400000; sleep 600").report, "printed more than"));
}

} // namespace
} // namespace loops::guest::agent
