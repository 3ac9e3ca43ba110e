#include "trial/strength.h"

#include <doctest/doctest.h>

namespace loops::trial {

TEST_CASE("a run notices a piece by its exit code, or by a failure that its runner reports") {
    using policy::End;
    CHECK(verdict_of({.exit_code = 0, .tests = {.passed = 3}}) == Verdict::unnoticed);
    CHECK(verdict_of({.exit_code = 2}) == Verdict::failure);
    CHECK(verdict_of({.exit_code = 0, .tests = {.failed = 1}}) == Verdict::assertion);
    CHECK(verdict_of({.exit_code = 1, .tests = {.failed = 2, .errors = 1}}) == Verdict::assertion);
    CHECK(verdict_of({.exit_code = 1, .tests = {.failed = 2, .errors = 2}}) == Verdict::error);
    CHECK(verdict_of({.end = End::setup_failed}) == Verdict::error);
    CHECK(verdict_of({.end = End::timeout}) == Verdict::hang);
    CHECK(verdict_of({.end = End::lost, .out_of_memory = true}) == Verdict::failure);
}

TEST_CASE("a run that was interrupted or never started is no verdict") {
    CHECK(verdict_of({.end = policy::End::lost, .exit_code = 137, .tests = {.failed = 1}}) == Verdict::none);
    CHECK(verdict_of({.end = policy::End::not_started}) == Verdict::none);
}

TEST_CASE("the tally leaves out runs with no verdict, and puts the blindest file first") {
    Strength strength;
    const auto add = [&](const char* path, std::size_t line, Verdict verdict) {
        strength.tried.push_back({{.path = path, .lines = {line, line + 1}}, verdict});
    };
    add("a", 0, Verdict::unnoticed);
    add("a", 5, Verdict::none);
    add("b", 9, Verdict::unnoticed);
    add("b", 2, Verdict::unnoticed);
    add("b", 5, Verdict::hang);
    add("c", 0, Verdict::error);

    CHECK(strength.judged() == 5);
    CHECK(strength.noticed() == 2);
    const std::vector<BlindFile> blind = strength.blind_files();
    REQUIRE(blind.size() == 2);
    CHECK(blind[0].path == "b");
    CHECK(blind[0].judged == 3);
    CHECK(blind[0].unnoticed.at(0).lines.begin == 2);
    CHECK(blind[1].judged == 1);
}

} // namespace loops::trial
