#include "runner_samples.h"

#include <doctest/doctest.h>

namespace loops::runner_samples {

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

} // namespace loops::runner_samples
