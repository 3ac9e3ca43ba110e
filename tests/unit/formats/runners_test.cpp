// The samples are also the fuzzer's seeds. Each is a runner's own output on a toy project, less its stack
// traces, except those of Vitest, Maven and Gradle, which were written by hand.

#include "base/files.h"
#include "formats/runners/test_output.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

using namespace loops;
using formats::runners::TestOutput;

namespace {

std::string sample(const std::string& name) {
    return read_file(fs::path(LOOPS_SOURCE_DIR) / "tests/fuzz/corpus/runners" / name).value();
}

using WrittenFiles = std::map<std::string, std::string>;

TestReport report_of(const Strings& streams, bool exited_well, const WrittenFiles& files = {}) {
    TestOutput output;
    for (const std::string_view text : streams) {
        output.feed(text.substr(0, text.size() / 3));
        output.feed(text.substr(text.size() / 3));
        output.end_stream();
    }
    for (const auto& [path, content] : files) {
        output.add_file(path, content);
    }
    return std::move(output).report(exited_well);
}

TestReport red_run(const std::string& text) { return report_of({text}, false); }
TestReport green_run(const std::string& text, const WrittenFiles& files = {}) {
    return report_of({text}, true, files);
}

/// The runner, and then how many passed, failed, were errors and were skipped.
std::string numbers(const TestReport& report) {
    const TestCounts& counts = report.counts;
    return fmt::format("{} {} {} {} {}{}", counts.runner, counts.passed, counts.failed, counts.errors,
                       counts.skipped, counts.of_packages ? " packages" : "");
}

std::string listed(Strings names) {
    std::ranges::sort(names);
    return join(names, ", ");
}

std::string suite_of(const std::string& cases) { return "<testsuite>" + cases + "</testsuite>"; }

} // namespace

TEST_CASE("each runner's numbers are read, with either kind of line end") {
    const std::map<std::string, std::string> expected{
        {"pytest", "pytest 6 5 3 2"},
        {"pytest-q", "pytest 6 5 3 2"},
        {"pytest-qq", "pytest 6 5 3 2"},
        {"pytest-v-colour", "pytest 6 5 3 2"},
        {"pytest-xdist", "pytest 6 5 3 2"},
        {"pytest-rA-nested", "pytest 6 0 0 2"},
        {"pytest-s-nested", "pytest 6 0 0 2"},
        {"unittest", "unittest 2 3 1 2"}, // One of its tests fails twice, and another hides a dot.
        {"unittest-v", "unittest 3 3 1 2"},
        {"doctest-v", "doctest 1 2 1 0"},
        {"jest", "Jest 2 3 2 2"},
        {"vitest", "Vitest 2 2 0 1"},
        {"mocha", "Mocha 2 2 1 1"},
        {"node-spec", "node --test 4 3 2 2"},
        {"node-tap", "node --test 4 3 2 2"},
        {"go", "go test 1 3 2 0 packages"},
        {"go-v", "go test 2 3 2 1"},
        {"go-json", "go test 2 3 2 1"},
        {"go-none", "go test 0 0 0 0"},
        {"cargo", "cargo test 3 2 1 1"},
        {"nextest", "nextest 2 2 1 1"},
        {"ctest", "CTest 1 3 2 2"},
        {"maven", "Maven 2 2 1 1"},
        {"gradle", "Gradle 2 2 1 1"},
        {"rspec", "RSpec 1 3 2 1"},
        {"tap", "TAP 2 1 0 2"},
        {"prove", "TAP 4 2 1 0"},
    };
    for (const auto& entry : expected) {
        CAPTURE(entry.first);
        CHECK(numbers(red_run(sample(entry.first))) == entry.second);
        CHECK(numbers(red_run(replace_all(sample(entry.first), "\n", "\r\n"))) == entry.second);
    }
}

TEST_CASE("tests are named without times, lines or ordinals") {
    const std::string in_pytest = "test_flaky, test_nested, test_ok, test_p[a b], test_p[c - d], test_xp | ";
    const std::string pytest_failures = "test_assert, test_attr, test_fix, test_raises, "
                                        "test_with_a_name_so_long_that_no_message_fits_after_it";
    const std::string in_go =
        "TestAdds, TestAdds/one | TestAdds/two | TestPanics, TestWrong, example.com/m/d";
    const std::map<std::string, std::string> expected{
        {"pytest-v-colour", in_pytest + "test_skip, test_xf | " + pytest_failures},
        {"pytest-xdist", in_pytest + "test_skip, test_xf | " + pytest_failures},
        {"pytest-rA-nested", in_pytest + "test_xf | "},
        {"pytest-s-nested", in_pytest + "test_skip, test_xf | "},
        {"unittest-v", "test_doc, test_noise, test_ok | test_skip, test_xf | test_err, test_sub"},
        {"jest", "adds, slow | later, some day | ./b.test.js, calc › throws, calc › wrong"},
        {"vitest", "calc > adds, calc > slow | calc > later | "},
        {"mocha", "adds, slow | later | throws, wrong"},
        {"node-spec", "adds, slow, sub # 1, top | later, todo | /workspace/b.test.js, throws, wrong"},
        {"node-tap", "adds, slow, sub \\# 1 | later, todo | /workspace/b.test.js, throws, wrong"},
        {"go", "example.com/m/a |  | TestPanics, TestWrong, example.com/m/d"},
        {"go-v", in_go},
        {"go-json", in_go},
        {"cargo",
         "src/lib.rs - one, tests::adds, tests::panics | tests::later | tests::throws, tests::wrong"},
        {"nextest", "calc tests::adds, calc tests::panics |  | calc tests::throws, calc tests::wrong"},
        {"ctest", "adds | later, off | crash, missing, wrong"},
        {"maven", " |  | CalcTest.raises, CalcTest.wrong"},
        {"gradle", " |  | CalcTest > raises(), CalcTest > wrong()"},
        {"rspec", " |  | ./d_spec.rb, Calc throws, Calc wrong"},
        {"tap", "adds, in | known | wrong"},
    };
    for (const auto& entry : expected) {
        CAPTURE(entry.first);
        const TestReport report = red_run(sample(entry.first));
        std::string names =
            join({listed(report.passed), listed(report.skipped), listed(report.counts.failures)}, " | ");
        for (const char* place : {"tests/test_a.py::", "tests/test_b.py::", "test_u.T."}) {
            names = replace_all(names, place, "");
        }
        CHECK(names == entry.second);
    }
}

TEST_CASE("the runs of one command add up, in any order") {
    const Strings names{"pytest",    "pytest-q", "unittest-v", "jest",  "vitest",  "mocha",
                        "node-spec", "node-tap", "go-v",       "cargo", "nextest", "ctest",
                        "maven",     "rspec",    "tap",        "prove"};
    for (const std::string& first : names) {
        for (const std::string& second : names) {
            CAPTURE(first);
            CAPTURE(second);
            const TestCounts one = red_run(sample(first)).counts;
            const TestCounts other = red_run(sample(second)).counts;
            const TestCounts both = red_run(sample(first) + sample(second)).counts;
            CHECK(both.passed == one.passed + other.passed);
            CHECK(both.failed == one.failed + other.failed);
            CHECK(both.skipped == one.skipped + other.skipped);
        }
    }
}

TEST_CASE("a runner may count on one stream and describe its failures on the other") {
    const TestReport report = report_of({sample("vitest"), sample("vitest-stderr")}, false);

    CHECK(numbers(report) == "Vitest 2 2 1 1");
    CHECK(listed(report.counts.failures) == "a.test.js > calc > throws, a.test.js > calc > wrong");
}

TEST_CASE("a failing run that a passing test prints is no failure") {
    const std::vector<std::array<std::string, 3>> outers{
        {"== test session starts ==\nt.py . [100%]\n== PASSES ==\n-- Captured stdout call --\n",
         "== 1 passed in 0.1s ==\n", "pytest 1 0 0 0"},
        {". [100%]\n== PASSES ==\n-- Captured stdout call --\n", "1 passed in 0.1s\n", "pytest 1 0 0 0"},
        {"test_a (t.T.test_a) ... \n", "ok\n----\nRan 1 test in 0.1s\n\nOK\n", "unittest 1 0 0 0"},
        {"=== RUN   TestA\n", "--- PASS: TestA (0.00s)\nPASS\nok  \tm\t0.1s\n", "go test 1 0 0 0"},
        {"running 1 test\n", "test result: ok. 1 passed; 0 failed; 0 ignored\n", "cargo test 1 0 0 0"},
        {"Test project /b\n", "100% tests passed, 0 tests failed out of 1\n", "CTest 1 0 0 0"},
    };
    for (const auto& outer : outers) {
        for (const std::string inner :
             {"pytest", "pytest-q", "unittest", "jest", "mocha", "node-tap", "tap"}) {
            CAPTURE(outer[0]);
            CAPTURE(inner);
            CHECK(numbers(green_run(outer[0] + sample(inner) + sample(inner) + outer[1])) == outer[2]);
        }
    }
}

TEST_CASE("what is expected to fail, or passes at its next try, is no failure") {
    CHECK(numbers(green_run("1..1\n    not ok 1 - in\n    1..1\nnot ok 1 - out # TODO\n")) == "TAP 0 0 0 1");
    CHECK(numbers(green_run("1 failed, 4 passed in 1.0s\n5 passed in 1.0s\n")) == "pytest 5 0 0 0");
    CHECK(numbers(green_run("1 failed, 4 passed in 1.0s\n1 passed, 4 deselected in 1.0s\n")) ==
          "pytest 5 0 0 0");
    CHECK(numbers(
              green_run("=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\tm\t0.1s\n?   \tn\t[no test files]\n"
                        "=== RUN   TestA\n--- PASS: TestA (0.00s)\nok  \tm\t0.1s\n")) == "go test 1 0 0 0");
    CHECK(numbers(green_run("error: could not compile `calc` (lib test) due to 1 error\n")) == " 0 0 0 0");
}

TEST_CASE("another run that passes does not hide a failure") {
    CHECK(numbers(green_run("1 failed, 4 passed in 1.0s\n3 passed in 1.0s\n")) == "pytest 7 1 0 0");
    CHECK(numbers(green_run("1..2\nnot ok 1 - a\n")) == "TAP 0 1 0 0");
    CHECK(numbers(green_run(sample("unittest") + "..\n----\nRan 2 tests in 0.1s\n\nOK\n")) ==
          "unittest 4 3 1 2");
}

TEST_CASE("tests that do not build or load are errors") {
    CHECK(numbers(red_run("error: could not compile `calc` (lib test) due to 1 error\n")) ==
          "cargo test 0 1 1 0");
    CHECK(numbers(red_run("[ERROR] COMPILATION ERROR : \n")) == "Maven 0 1 1 0");
    CHECK(numbers(red_run("> Task :compileTestJava FAILED\n")) == "Gradle 0 1 1 0");
    CHECK(numbers(red_run("== 1 error in 0.12s ==\n")) == "pytest 0 1 1 0");
    CHECK(numbers(red_run(" Test Files  1 failed (1)\n      Tests  no tests\n")) == "Vitest 0 1 1 0");
}

TEST_CASE("the doctest of C++ is read") {
    CHECK(numbers(red_run("TEST CASE:  adds\n[doctest] test cases: 3 | 2 passed | 1 failed | 0 skipped\n"
                          "[doctest] assertions: 9 | 8 passed | 1 failed |\n")) == "doctest 2 1 0 0");
}

TEST_CASE("other text is no runner's") {
    CHECK(green_run("not ok\nnot ok 1 - no plan\nFAILED\nFAIL build\n3 failed\n2 failed attempts in total\n"
                    "ERROR: test (a.b)\n  1 failing\nTests: 1 failed\n--- FAIL: x\n1 example, 1 failure\n"
                    "Ran 3 tests in CI\n[ 50%] Building\n")
              .counts == TestCounts{});
}

TEST_CASE("JUnit XML is read") {
    CHECK(numbers(green_run("", {{"r.xml", sample("pytest.xml")}})) == "JUnit XML 6 5 3 2");
    CHECK(numbers(green_run("", {{"r.xml", sample("node.xml")}})) == "JUnit XML 3 2 0 2");
    CHECK(numbers(green_run("", {{"r.xml", sample("ctest.xml")}})) == "JUnit XML 1 2 0 3");
    const std::string retried = "<testcase name='a'><failure/></testcase><testcase name='a'/>"
                                "<testcase name='b'><flakyFailure/></testcase>";
    CHECK(numbers(green_run("", {{"r.xml", suite_of(retried)}})) == "JUnit XML 2 0 0 0");
}

TEST_CASE("XML that is no whole report is ignored") {
    const std::string red = "<testcase name='a'><failure/></testcase>";
    for (const std::string& text : {"<testsuite>" + red, "<project>" + suite_of(red) + "</project>",
                                    "<!DOCTYPE t [<!ENTITY a 'b'>]>" + suite_of(red)}) {
        CHECK(green_run("", {{"r.xml", text}}).counts == TestCounts{});
    }
}

TEST_CASE("a test that is both printed and in a file counts once, and has its name") {
    const TestReport report = report_of({sample("pytest")}, false,
                                        {{"a.xml", sample("pytest.xml")}, {"b.xml", sample("pytest.xml")}});

    CHECK(numbers(report) == "pytest 6 5 3 2");
    CHECK(has(report.passed, "tests.test_a.test_ok"));
}

TEST_CASE("Gradle's files stand in for its output, and add to another runner's") {
    const WrittenFiles files{{"app/build/test-results/test/TEST-a.xml", suite_of("<testcase name='a'/>")}};

    CHECK(numbers(report_of({sample("gradle") + "2 passed in 0.1s\n"}, false, files)) ==
          "Gradle, pytest 3 0 0 0");
}

TEST_CASE("of a log that lost its middle, only a final total counts") {
    const std::string gap = "[123 bytes left out]\n";

    CHECK(numbers(green_run("1 failed in 0.1s\n" + gap + "9 passed in 0.1s\n")) == "pytest 9 0 0 0");
    CHECK_FALSE(red_run(sample("go-v") + gap + sample("go-v")).counts.is_known());
}

TEST_CASE("hostile output overflows no count, and takes bounded memory") {
    std::string totals;
    for (int i = 0; i < 50; ++i) {
        totals += "99999999999999999999 passed in 1s\n";
    }
    CHECK(green_run(totals).counts.passed == 100'000'000);

    formats::runners::Reading reading;
    const std::string name(10'000, 'x');
    std::size_t kept = 0;
    for (int i = 0; i < 200'000; ++i) {
        kept += reading.keep(name).size();
    }
    CHECK(kept < 32 * mib);
    CHECK(reading.reserve(mib));
}

TEST_CASE("lost tests are those that passed before") {
    const TestReport earlier{.passed = {"kept", "gone", "off", "twin", "twin", "both", "red"},
                             .skipped = {"both", "never"}};
    const TestReport later{.counts = {.passed = 4, .failures = {"red"}},
                           .passed = {"kept", "twin", "both", "new"},
                           .skipped = {"off", "both", "never", "new and off"}};

    const auto lost = formats::runners::lost_tests(earlier, later);

    CHECK(listed(lost.gone) == "gone, twin");
    CHECK(listed(lost.skipped) == "off");
    CHECK(formats::runners::lost_tests(earlier, {.counts = {.passed = 7}}).gone.empty());
}
