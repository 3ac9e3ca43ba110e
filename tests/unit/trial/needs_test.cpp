#include "trial/needs.h"

#include <doctest/doctest.h>

namespace loops::trial {

TEST_CASE("the allow line has only the hosts that a job could not reach, and a trial did") {
    const Strings asked{"cdn.example.org", "files.example.net", "packages.example.com", "10.0.0.7:8080"};
    CHECK(hosts_to_allow(asked, {{.subject = "10.0.0.7:8080"}}, {"*.example.org"}) ==
          Strings{"files.example.net", "packages.example.com"});
}

TEST_CASE("caps rise to leave an agent room, and never fall") {
    TrialReport run{.verify = TrialStep{"", 2min}, .peak_memory = gib, .peak_disk = gib};
    LimitOverrides raised = raised_caps(run, {});
    CHECK((!raised.memory && !raised.disk && !raised.timeout));

    run = {.verify = TrialStep{"", 15min}, .peak_memory = 1500 * mib, .peak_disk = 4 * gib};
    raised = raised_caps(run, {});
    CHECK(raised.memory == 2 * gib);
    CHECK(raised.disk == 10 * gib);
    CHECK(raised.timeout == 45min);
    CHECK(!raised_caps(run, {.memory = 1536 * mib}).memory);
}

TEST_CASE("a run that was killed for memory gets twice as much, up to a point") {
    TrialReport run{.verify = TrialStep{"was killed"}, .met_memory_cap = true};
    CHECK(raised_caps(run, {}).memory == 3 * gib);
    run.limits.memory = 4 * gib;
    CHECK(!raised_caps(run, {}).memory);
}

TEST_CASE("only a run whose tests were counted is saved unasked") {
    const auto run = [](TestCounts tests, const std::string& model = "") {
        return TrialReport{.verify = TrialStep{}, .tests = std::move(tests), .drafted_by = model};
    };
    CHECK((run({"pytest", 3}).may_be_saved() && run({"pytest", 3}).doubt().empty()));
    CHECK(!run({"pytest", 0}).may_be_saved());
    CHECK(!run({"pytest", 3, 1}).may_be_saved());
    CHECK((run({}).may_be_saved() && contains(run({}).doubt(), "no count")));
    CHECK(run({"pytest", 3}, "a/model").doubt() == "a model wrote the entry");
    CHECK(!run({}, "a/model").may_be_saved());
}

TEST_CASE("a candidate that passes by leaving tests out is in doubt") {
    TrialReport run{.verify = TrialStep{}, .tests = {"unittest", 3}, .misses = {{.tests_passed = 200}}};
    CHECK(run.doubt() == "it passes 3 tests, and a run that failed passed 200");
    run.misses = {{.had_services = true}};
    CHECK(run.doubt().empty());
    run.tests.skipped = 40;
    CHECK(contains(run.doubt(), "services, and skips 40 tests"));
}

} // namespace loops::trial
