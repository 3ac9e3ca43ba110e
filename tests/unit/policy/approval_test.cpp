#include "policy/steering/actions.h"
#include "policy/steering/steering.h"
#include "says.h"

using namespace loops;

namespace {

struct ChangedChecks {
    JobWork work{{.id = "j",
                  .state = JobState::done,
                  .stage = Stage::working,
                  .branch = {.base = "old", .tip = "new", .verified = "new"},
                  .gate = {.verify = {.held_to = 7},
                           .declarations = {{.task = "a", .finding = Finding{}}, {.task = "b"}},
                           .repairs = 3},
                  .review = {.plan_approved = true}}};

    void hold(HoldKind kind) {
        work.job.state = JobState::blocked;
        work.job.why.kind = kind;
    }

    void refuse(FindingKind kind) {
        hold(HoldKind::checks);
        work.job.gate.declarations.clear();
        work.job.gate.state = TipState::refused;
        work.job.gate.audit = {.files = {"a_test.py"}, .finding = Finding{.kind = kind}};
    }

    [[nodiscard]] Result<Job> approved() const {
        return guarded([&] { return policy::approve(work, "j").job.value(); });
    }

    [[nodiscard]] bool is_offered() const {
        return policy::offers(policy::actions_of(work, {}), ActionKind::approve);
    }
};

} // namespace

TEST_CASE_FIXTURE(ChangedChecks, "approval covers only what was found, and publishes again") {
    CHECK(is_offered());
    const Job job = approved().value();
    CHECK(is_verified(job));
    CHECK(job.state == JobState::running);
    CHECK_FALSE(job.gate.declarations.at(1).approved);
}

TEST_CASE_FIXTURE(ChangedChecks,
                  "checks are not approved while more may land, or once the job is cancelled") {
    work.job.state = JobState::running;
    CHECK_FALSE(is_offered());
    check_says(approved(), "once it has stopped");
    work.job.state = JobState::cancelled;
    CHECK_FALSE(is_offered());
    check_says(approved(), "no approval");
}

TEST_CASE_FIXTURE(ChangedChecks,
                  "approving a push does not approve checks, and approving checks lifts no other hold") {
    hold(HoldKind::protected_paths);
    CHECK(grade_of(approved().value()) == Grade::checks_changed);
    hold(HoldKind::goal);
    CHECK(approved().value().state == JobState::blocked);
    CHECK_FALSE(approved().value().gate.awaits_approval());
}

TEST_CASE_FIXTURE(ChangedChecks,
                  "a person may accept a refused tip only for what an agent could have declared") {
    refuse(FindingKind::tests_gone);
    CHECK(is_offered());
    const JobGate gate = approved().value().gate;
    CHECK(gate.reference.commit == "new");
    CHECK(gate.verify.held_to == 0);
    CHECK(gate.state == TipState::owed);
    CHECK(gate.declarations.at(0).approved);
    CHECK(gate.declarations.at(0).files == Strings{"a_test.py"});

    for (const FindingKind kind : {FindingKind::cannot_fail, FindingKind::no_tests, FindingKind::unproven}) {
        refuse(kind);
        CHECK_FALSE(is_offered());
        check_says(approved(), "no approval");
    }
}

TEST_CASE_FIXTURE(ChangedChecks, "a freed job has its tip audited again, with fresh repairs") {
    refuse(FindingKind::old_checks_fail);
    for (const auto& steered : {policy::retry(work, "j"), policy::sync(work, "j", Task{.id = "more"}, {})}) {
        const JobGate& gate = steered.job.value().gate;
        CHECK(gate.repairs == 0);
        CHECK(gate.state == TipState::owed);
        CHECK_FALSE(gate.audit.finding.has_value());
        CHECK(gate.declarations.empty());
    }
}
