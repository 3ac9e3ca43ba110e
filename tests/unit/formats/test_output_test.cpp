#include "runner_samples.h"

#include <doctest/doctest.h>

namespace loops::runner_samples {
namespace {

std::string suite_of(const std::string& cases) { return "<testsuite>" + cases + "</testsuite>"; }

} // namespace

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

} // namespace loops::runner_samples
