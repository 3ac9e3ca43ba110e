#include "policy/attempt/outcome.h"

#include "policy/schedule/slots.h"
#include "situation.h"

namespace loops::policy {

TEST_CASE_FIXTURE(Situation,
                  "invariant 1: slots go by priority, then the oldest job, then the longest chain") {
    add("short");
    add("long");
    add("behind", {"long"});
    add_job("newer");
    add("later");
    add("urgent").priority = Priority::high;
    CHECK(started() == "urgent long short");
    CHECK(work.jobs[1].tasks[0].why.reason == "waits for a free slot");
}

TEST_CASE_FIXTURE(Situation, "a check gets the next free slot, ahead of any agent") {
    config.settings.max_parallel = 1;
    add("urgent").priority = Priority::critical;
    add("lands").phase = Landing{.candidate = Candidate{"base", "merged", Standing::testing}};
    CHECK(started() == "lands");
    CHECK(work.attempts[0].kind == AttemptKind::verify);
}

TEST_CASE_FIXTURE(Situation, "tasks whose files overlap do not run together") {
    add("a").files = {"src/"};
    add("b").files = {"src/api.py"};
    add("c").files = {"docs/api.md"};
    CHECK(started() == "a c");
    CHECK(task("b").why.reason == "waits for a, which works on the same files");
}

TEST_CASE_FIXTURE(Situation, "a paused provider holds its work, and is then probed by one task") {
    add("a");
    add("b");
    work.pauses.push_back({.subject = "anthropic", .reason = "rate limit", .until = now + 1min});
    CHECK(settle().wake_at == now + 1min);
    CHECK(task("a").why.reason == "rate limit");
    now += 1min;
    CHECK(started() == "a");
}

TEST_CASE_FIXTURE(Situation,
                  "a missing key, a full disk, a dead engine and a pause each hold work with a reason") {
    add("a");
    std::string words;
    SUBCASE("key") {
        config.variables.clear();
        words = "ANTHROPIC_API_KEY";
    }
    SUBCASE("disk") {
        seen.free_space = mib;
        words = "min_free_space";
    }
    SUBCASE("engine") { seen.runtimes[RuntimeKind::docker] = words = "Docker does not answer"; }
    SUBCASE("pause") {
        work.paused = true;
        words = "paused";
    }
    CHECK(started().empty());
    CHECK(contains(task("a").why.reason, words));
}

TEST_CASE_FIXTURE(Situation, "invariant 8: a task behind a dead one names it, and the job is published") {
    add("dead").phase = phase::GaveUp{};
    task("dead").why = {"it broke", {ActionKind::retry, "dead"}};
    add("next", {"dead"});
    add("last", {"next"});
    CHECK(has(settle().effects, Effect{EffectKind::publish, "j"}));
    CHECK(Explanation(task("last").why) ==
          Explanation{"waits for dead (dead), which gave up", "loops retry dead"});
}

TEST_CASE_FIXTURE(Situation, "a child that gave up cancels its dependents and frees its parent") {
    add("parent");
    add("dead").parent = "parent";
    task("dead").phase = phase::GaveUp{};
    add("next", {"dead"}).parent = "parent";
    CHECK(started() == "parent");
    CHECK(task("next").state() == TaskState::cancelled);
}

TEST_CASE_FIXTURE(Situation, "what an agent's own words say does not change how its card is treated") {
    add("t");
    work.jobs[0].job.options.questions = Questions::assume;
    task("t").report.assumptions = {"Decided without a person: one", "Decided without a person: two"};
    REQUIRE(started() == "t");

    apply(judge(facts(), work.attempts[0].id, {.result = AgentResult{ResultStatus::blocked, "Which port?"}}));

    CHECK(task("t").state() == TaskState::ready);
}

TEST_CASE_FIXTURE(Situation, "a hold that names a secret is not saved again and again") {
    remember_secret("private.host.example");
    add("t").why = {"[secret] was refused", {ActionKind::allow, "j", "[secret]"}};
    Decision decision;

    explain(task("t"), {"private.host.example was refused", {ActionKind::allow, "j", "private.host.example"}},
            decision);

    CHECK(decision.changes.empty());
}

} // namespace loops::policy
