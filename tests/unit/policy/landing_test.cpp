#include "policy/attempt/outcome.h"
#include "policy/gate/landing_outcome.h"
#include "situation.h"

namespace loops::policy {
namespace {

/// A candidate's commit is named after all that is in it, as in "base+a+b".
struct Queue : Situation {
    std::map<std::string, std::string> conflicts_with;
    std::map<TaskId, TaskId> shares_files_with;

    Queue() {
        job().options.verify = "check";
        config.settings.verify_reruns = 0;
    }

    Job& job() { return work.jobs[0].job; }

    void join_queue(const Strings& names) {
        for (const std::string& name : names) {
            const std::int64_t serial = std::ssize(work.jobs[0].tasks);
            add(TaskId(name)).phase = Landing{.serial = serial};
        }
    }

    MergeOutcome merged(const Task& task) {
        const CommitId& onto = task.candidate()->onto;
        if (has(task.candidate()->place_keepers, shares_files_with[task.id])) {
            return {{onto}, shares_files_with[task.id]};
        }
        if (conflicts_with.contains(task.id) && contains(onto, '+' + conflicts_with[task.id])) {
            return {{.onto = onto, .standing = Standing::conflicted, .conflicts = {{"file"}}}};
        }
        return {{onto, CommitId(onto + '+' + task.id), Standing::testing}};
    }

    /// Does all that takes no sandbox, and gives what the sandboxes then run.
    std::string running() {
        for (bool has_moved = true; std::exchange(has_moved, false);) {
            std::erase_if(work.attempts, [](const Attempt& attempt) { return !attempt.is_live(); });
            for (const auto& [kind, subject] : settle().effects) {
                if (kind == EffectKind::merge) {
                    apply(after_merge(facts(), "j", TaskId(subject), merged(task(TaskId(subject)))));
                } else if (kind == EffectKind::advance) {
                    apply(after_advance(facts(), "j", TaskId(subject)));
                } else if (kind == EffectKind::stop) {
                    apply(judge(facts(), AttemptId(subject), {.end = End::lost}));
                } else {
                    continue;
                }
                has_moved = true;
            }
        }
        Strings runs;
        for (const Attempt& attempt : work.attempts) {
            runs.emplace_back(attempt.kind == AttemptKind::agent ? std::string(attempt.task)
                                                                 : std::string(attempt.commit));
        }
        std::ranges::sort(runs);
        return join(runs, " ");
    }

    std::string finish(const std::string& run, Evidence evidence) {
        const auto attempt = std::ranges::find_if(work.attempts, [&](const Attempt& each) {
            return run ==
                   (each.kind == AttemptKind::agent ? std::string(each.task) : std::string(each.commit));
        });
        REQUIRE(attempt != work.attempts.end());
        evidence.preparation.warm = evidence.preparation.warm && attempt->warm;
        apply(judge(facts(), attempt->id, evidence));
        return running();
    }
    std::string pass(const std::string& run, bool warm = false) {
        return finish(run, {.exit_code = 0, .preparation = {.warm = warm}, .changed = true});
    }
    std::string fail(const std::string& run, bool warm = false) {
        return finish(run, {.exit_code = 1, .preparation = {.warm = warm}});
    }
};

} // namespace

TEST_CASE_FIXTURE(Queue, "candidates are verified together, and land in order") {
    join_queue({"a", "b", "c", "d"});
    CHECK(running() == "base+a base+a+b base+a+b+c");

    CHECK(pass("base+a+b") == "base+a base+a+b+c base+a+b+c+d");
    CHECK(job().branch.tip == "base");

    pass("base+a");
    CHECK(job().branch.tip == "base+a+b");
    CHECK(job().branch.verified == "base+a+b");
}

TEST_CASE_FIXTURE(Queue, "those behind a failure are built again at no strike, even if they had failed too") {
    join_queue({"a", "b", "c"});
    running();
    CHECK(fail("base+a+b") == "base+a base+a+c");
    CHECK(task("b").tries.strikes == 0);

    CHECK(fail("base+a") == "base+b base+b+c");
    CHECK(task("a").tries.strikes == 1);
    CHECK(task("b").tries.strikes + task("c").tries.strikes + task("c").tries.interruptions == 0);
}

TEST_CASE_FIXTURE(Queue, "a failure counts once all under it has landed") {
    join_queue({"a", "b"});
    running();
    fail("base+a+b");

    pass("base+a");

    CHECK(task("b").state() == TaskState::crashed);
    CHECK(contains(task("b").why.reason, "`verify` exited with code 1"));
}

TEST_CASE_FIXTURE(Queue, "speculation takes only a slot that nothing else wants") {
    join_queue({"a", "b", "c"});
    config.settings.max_parallel = 2;
    add("later");
    CHECK(running() == "base+a later");
}

TEST_CASE_FIXTURE(Queue, "nothing is built ahead where there is no check, or on a declared change") {
    join_queue({"a", "b"});
    SUBCASE("a declaration") {
        task("a").work.changed_checks = "asked for";
        CHECK(running() == "base+a");
    }
    SUBCASE("no check") {
        job().options.verify = "";
        CHECK(running().empty());
        CHECK(job().branch.tip == "base+a+b");
    }
}

TEST_CASE_FIXTURE(Queue, "tests are counted against the commit under the candidate, once that has landed") {
    join_queue({"a", "b"});
    job().gate.verify = {.command = "check", .tip = {"pytest", 1}};
    running();
    finish("base+a+b", {.exit_code = 0, .tests = {"pytest", 2}});

    CHECK(finish("base+a", {.exit_code = 0, .tests = {"pytest", 3}}) == "base+a+b");
    finish("base+a+b", {.exit_code = 0, .tests = {"pytest", 2}});

    CHECK(job().branch.tip == "base+a");
    CHECK(task("b").tries.findings == 1);
}

TEST_CASE_FIXTURE(Queue, "work on a conflict's files waits for it, and other work goes ahead") {
    join_queue({"a", "b", "same", "other"});
    conflicts_with = {{"b", "a"}};
    shares_files_with = {{"same", "b"}};
    CHECK(running() == "base+a base+a+other");
    CHECK(pass("base+a") == "b base+a+other");
    CHECK(contains(task("same").why.reason, "waits for b"));
    CHECK(pass("base+a+other") == "b");

    conflicts_with.clear();
    CHECK(pass("b") == "base+a+other+b");
    CHECK(pass("base+a+other+b") == "base+a+other+b+same");
    CHECK(task("b").tries.conflicts == 0);
}

TEST_CASE_FIXTURE(Queue, "a task that fails to resolve its conflict loses its place") {
    join_queue({"a", "b", "same"});
    conflicts_with = {{"b", "a"}};
    shares_files_with = {{"same", "b"}};
    running();
    pass("base+a");

    CHECK(fail("b") == "base+a+same");
}

TEST_CASE_FIXTURE(Queue, "a warm failure is run again from cold before it costs a strike") {
    join_queue({"a"});
    running();

    CHECK(fail("base+a", true) == "base+a");
    CHECK_FALSE(work.attempts[0].warm);
    pass("base+a");

    CHECK((task("a").state() == TaskState::done && is_verified(job()) && !job().gate.flaky));
}

TEST_CASE_FIXTURE(Queue, "a tip that has only passed warm must pass from cold") {
    join_queue({"a"});
    running();
    CHECK(pass("base+a", true) == "base+a");
    CHECK_FALSE((work.attempts[0].warm || is_verified(job())));
    SUBCASE("it does") {
        pass("base+a");
        CHECK(is_verified(job()));
        CHECK(has(settle().effects, Effect{EffectKind::publish, "j"}));
    }
    SUBCASE("it does not") {
        fail("base+a");
        CHECK_FALSE(is_verified(job()));
        CHECK(contains(work.jobs[0].tasks.back().body, "fails on a fresh checkout"));
        CHECK_FALSE(work.attempts.at(0).warm);
    }
}

TEST_CASE_FIXTURE(Queue, "an agent whose setup fails warm starts again from cold, at no strike") {
    add("a");
    running();

    CHECK(finish("a", {.end = End::setup_failed, .exit_code = 1, .preparation = {.warm = true}}) == "a");

    CHECK_FALSE(work.attempts[0].warm);
    CHECK(task("a").tries.strikes == 0);
}

} // namespace loops::policy
