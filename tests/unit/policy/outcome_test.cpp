#include "policy/attempt/outcome.h"
#include "situation.h"

namespace loops::policy {
namespace {

struct OutcomeCase {
    const char* name;
    Evidence evidence;
    TaskState state;
    int strikes;
    const char* words = "";
    const char* role = "backend";
};

std::vector<OutcomeCase> outcome_cases() {
    using enum TaskState;
    const auto says = [](ResultStatus status, const char* summary = "words") {
        return AgentResult{status, summary};
    };
    const auto saw = [](IncidentKind kind) {
        return std::vector<Incident>{{.kind = kind, .why = {"the gateway's words"}}};
    };
    return {
        {"a question", {.exit_code = 1, .result = says(ResultStatus::blocked)}, blocked, 0, "words"},
        {"changes requested", {.result = says(ResultStatus::changes_requested)}, todo, 0, "", "qa"},
        {"no change", {.result = says(ResultStatus::no_change)}, done, 0},
        {"no change, unexplained",
         {.result = says(ResultStatus::no_change, "")},
         crashed,
         1,
         "needs a summary"},
        {"done, then hung",
         {.end = End::lingered, .result = says(ResultStatus::done), .changed = true},
         running,
         0},
        {"done, with no change", {.result = says(ResultStatus::done)}, crashed, 1, "changed nothing"},
        {"a checker's pass", {.result = says(ResultStatus::done)}, done, 0, "", "qa"},
        {"the cap", {.end = End::lost, .incidents = saw(IncidentKind::budget)}, blocked, 0, "gateway's"},
        {"the day's cap",
         {.end = End::lost, .incidents = saw(IncidentKind::day_budget)},
         ready,
         0,
         "gateway's"},
        {"exit 0 after an API error",
         {.exit_code = 0, .incidents = saw(IncidentKind::provider), .changed = true},
         ready,
         0},
        {"a reboot", {.end = End::lost}, ready, 0, "interrupted"},
        {"no image", {.end = End::not_started, .detail = "no such image"}, ready, 0, "no such image"},
        {"failed", {.exit_code = 0, .result = says(ResultStatus::failed)}, crashed, 1, "words"},
        {"malformed", {.exit_code = 0, .result_fault = "line 1"}, crashed, 1, "malformed: line 1"},
        {"timeout", {.end = End::timeout}, crashed, 1, "timed out after 30m"},
        {"a child killed for memory", {.exit_code = 0, .out_of_memory = true}, crashed, 1, "1.5 GB"},
        {"the guest killed for memory",
         {.end = End::lost, .out_of_memory = true},
         crashed,
         1,
         "out of memory"},
        {"a refused host",
         {.exit_code = 1, .incidents = saw(IncidentKind::refused_host)},
         crashed,
         1,
         "gateway's"},
        {"no verdict", {.exit_code = 0}, crashed, 1, "no verdict", "qa"},
        {"exit 0", {.exit_code = 0, .changed = true}, running, 0},
        {"markers", {.exit_code = 0, .changed = true, .markers = {"a.txt"}}, ready, 0, "a.txt"},
        {"no artifact",
         {.exit_code = 0, .changed = true, .missing_artifacts = {"out.md"}},
         crashed,
         1,
         "out.md"},
    };
}

} // namespace

TEST_CASE("each ending of an agent has its outcome") {
    for (const OutcomeCase& row : outcome_cases()) {
        CAPTURE(std::string(row.name));
        Situation now;
        now.add("t").role = row.role;
        REQUIRE(now.started() == "t");
        now.apply(judge(now.facts(), now.work.attempts[0].id, row.evidence));
        CHECK(now.task("t").state() == row.state);
        CHECK(now.task("t").tries.strikes == row.strikes);
        CHECK(contains(now.task("t").why.reason, row.words));
    }
}

TEST_CASE_FIXTURE(Situation, "invariant 8: a check that is lost every time blocks its task, with no strike") {
    add("t").phase = Landing{.candidate = Candidate{"base", "merged", Standing::testing}};
    for (int run = 0; run < 8; ++run) {
        REQUIRE(started() == "t");
        apply(judge(facts(), work.attempts[0].id, {.end = End::lost}));
        work.attempts.clear();
        now += 1h;
    }
    CHECK(task("t").state() == TaskState::blocked);
    CHECK(task("t").tries.strikes == 0);
}

TEST_CASE_FIXTURE(Situation, "neither a fix nor a repair goes to a host role that no person chose for it") {
    config.roles["ship"] = {.name = "ship", .runtime = RuntimeKind::host};
    add("shipped").role = "ship";
    task("shipped").phase = phase::Done{};
    SUBCASE("a fix") {
        add("check", {"shipped"}).role = "qa";
        REQUIRE(started() == "check");
        apply(judge(facts(), work.attempts[0].id,
                    {.result = AgentResult{ResultStatus::changes_requested, "No"}}));
        CHECK(work.jobs[0].tasks.back().title == "Fix: No");
    }
    SUBCASE("a repair") {
        work.jobs[0].job.options.until = "false";
        work.jobs[0].job.goal.checked = "base";
        settle();
        CHECK(work.jobs[0].tasks.back().origin == Origin::repair);
    }
    CHECK(work.jobs[0].tasks.back().role == "backend");
}

TEST_CASE_FIXTURE(Situation, "a late result is dropped") {
    add("t");
    settle();
    task("t").phase = phase::Cancelled{};
    apply(judge(facts(), work.attempts[0].id, {.result = AgentResult{}, .changed = true}));
    CHECK(task("t").state() == TaskState::cancelled);
    CHECK(work.attempts[0].outcome == Outcome::cancelled);
}

TEST_CASE_FIXTURE(Situation, "the back-off doubles, and the third strike gives up with the reason") {
    add("t");
    for (const Duration back_off : {10s, 20s, 0s}) {
        REQUIRE(started() == "t");
        apply(judge(facts(), work.attempts[0].id, {.exit_code = 7}));
        work.attempts.clear();
        CHECK(settle().wake_at == (back_off == 0s ? Time::max() : now + back_off));
        now += back_off;
    }
    CHECK(task("t").state() == TaskState::gave_up);
    CHECK(Explanation(task("t").why) == Explanation{"the agent exited with code 7", "loops retry t"});
}

} // namespace loops::policy
