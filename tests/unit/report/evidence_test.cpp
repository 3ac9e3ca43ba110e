#include "report/evidence.h"
#include "report/markdown.h"

#include <doctest/doctest.h>

using namespace loops;

namespace {

struct GradedJob {
    Job job{.id = "j",
            .state = JobState::done,
            .branch = {.base = "old", .tip = "new", .verified = "new"},
            .gate = {.verify = {.command = "make",
                                .base = {.runner = "pytest", .passed = 4},
                                .tip = {.runner = "pytest", .passed = 5, .skipped = 1}}}};
    JobOptions options{.verify = "make"};
    std::vector<Attempt> attempts;

    [[nodiscard]] std::string sentence() const { return report::headline(job, options).sentence(); }

    [[nodiscard]] std::string points() const {
        std::string text;
        for (const report::EvidencePoint& point : report::grounds(job, options, attempts).points) {
            text += (point.is_alert ? "! " : "") + point.text + '\n';
        }
        return text;
    }
};

} // namespace

TEST_CASE_FIXTURE(GradedJob, "a proof by an error claims less than one by an assertion") {
    job.gate.proving_tests = {"test_mul"};
    job.gate.proof = Proof::assertion;
    CHECK(sentence() == "Proven: the checks pass, and the new tests fail without this change.");
    CHECK(points() == "Tests of `verify` (pytest): 4 passed before; 5 passed, 1 skipped now.\n"
                      "On the old code, the new tests failed an assertion: `test_mul`.\n");
    job.gate.proof = Proof::error;
    CHECK(contains(sentence(), "cannot run without this change"));
    CHECK(contains(points(), "not that they check its results"));
    job.gate.proof = Proof::unnoticed;
    CHECK(sentence() == "Passes: the checks pass, but the new tests pass without this change too.");
    job.state = JobState::blocked;
    CHECK(sentence().starts_with("Passes so far: "));
}

TEST_CASE_FIXTURE(GradedJob, "a job with no grade says why") {
    job.gate.state = TipState::owed;
    CHECK(contains(sentence(), "the gate has not finished"));
    job.gate.state = TipState::refused;
    job.gate.audit.finding = Finding{.kind = FindingKind::cannot_fail};
    CHECK(sentence() == "Not verified: `verify` can no longer fail.");
    CHECK(points().starts_with("! The gate refused the last commit"));
    job.gate = {};
    job.branch.verified.clear();
    options = {};
    CHECK(sentence().starts_with("Not checked: "));
    CHECK(report::headline(job, std::nullopt).label == "not verified");
    CHECK(points().empty());
}

TEST_CASE_FIXTURE(GradedJob, "what waits for approval comes first, and its files are not said to hold") {
    const Finding finding{.names = {"test_add"}};
    job.gate.altered = {"a_test.py", "b_test.py"};
    job.gate.declarations = {{"t1", "Snapshots", {"x.snap"}, finding, true},
                             {"t2", "Not needed"},
                             {"t3", "It \"subtracts\"", {"a_test.py"}, finding}};
    CHECK(points().starts_with("! Not approved yet: task t3 changed `a_test.py`. The gate found that "));
    CHECK(contains(points(), "test_add. The task's reason: \"It 'subtracts'\"\n"));
    CHECK(contains(points(), "\nApproved: task t1"));
    CHECK_FALSE(contains(points(), "t2"));
    CHECK(report::grounds(job, options, {}).altered == Strings{"b_test.py"});
    options.guard_checks = false;
    CHECK(report::grounds(job, options, {}).altered.empty());
}

TEST_CASE_FIXTURE(GradedJob, "red runs leave out agents and the goal on the base, and reruns are told once") {
    const auto failed = [](AttemptKind kind, const char* commit, const std::string& reason) {
        return Attempt{.kind = kind, .commit = commit, .outcome = Outcome::failed, .reason = reason};
    };
    attempts = {failed(AttemptKind::goal_check, "old", "unmet"), failed(AttemptKind::agent, "old", "crashed"),
                failed(AttemptKind::verify, "c", "code 1"), failed(AttemptKind::verify, "c", "code 1")};
    CHECK(points().ends_with("now.\n2 red runs on the way: code 1.\n"));
    for (int code = 2; code < 10; ++code) {
        attempts.push_back(failed(AttemptKind::verify, "c", "code " + std::to_string(code)));
    }
    CHECK(points().ends_with("code 5.\n4 more red runs.\n"));
}

TEST_CASE("a run's output cannot close its code block") {
    CHECK(report::md_output("```\n# Proven\n", 99) == "````text\n```\n# Proven\n````\n\n");
    CHECK(report::md_output(" \n", 99).empty());
}
