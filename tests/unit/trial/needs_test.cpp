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
    using enum TrialReport::Fitness;
    const auto fitness = [](TestCounts tests, const std::string& model = "") {
        return TrialReport{.verify = TrialStep{}, .tests = std::move(tests), .drafted_by = model}.fitness();
    };
    CHECK(fitness({"pytest", 3}) == fit);
    CHECK(fitness({"pytest", 0}) == unfit);
    CHECK(fitness({"pytest", 3, 1}) == unfit);
    CHECK(fitness({}) == needs_consent);
    CHECK(fitness({"pytest", 3}, "a/model") == needs_consent);
    CHECK(fitness({}, "a/model") == unfit);
}

} // namespace loops::trial
