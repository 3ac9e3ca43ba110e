#include "policy/schedule/agenda.h"
#include "situation.h"

namespace loops::policy {
namespace {

/// A situation whose passes share one agenda, as the dispatcher's do.
struct Rounds : Situation {
    Agenda agenda;

    void save(const Changes& changes) {
        Touched touched;
        for (const auto& [job, note] : changes.jobs) {
            touched.jobs.push_back(job.id);
        }
        for (const auto& [task, note] : changes.tasks) {
            touched.tasks.emplace_back(task.job, task.id);
        }
        apply(changes);
        agenda.note(work, touched);
    }

    Decision step() {
        for (int pass = 0;; ++pass) {
            REQUIRE(pass < 20);
            Decision decision = decide(facts(), seen, agenda);
            if (decision.changes.empty()) {
                const Decision full = decide(facts(), seen);
                CHECK((full.changes.empty() && full.effects == decision.effects));
                return decision;
            }
            save(decision.changes);
        }
    }

    /// Ends the oldest attempt, and gives the visits that the next step takes.
    std::size_t finish_one(const Phase& end = phase::Done{}) {
        const std::size_t before = agenda.visits();
        const Attempt attempt = work.attempts.at(0);
        work.attempts.erase(work.attempts.begin());
        Changes changes;
        changes.save(moved(*work.job(attempt.job)->task(attempt.task), end));
        save(changes);
        step();
        return agenda.visits() - before;
    }

    Job& add_waiting_job(const std::string& id) {
        add_job(JobId(id));
        add(TaskId(id + "t"));
        return work.jobs.rbegin()->second.job;
    }

    void add_tasks(int count, bool as_chain) {
        for (int i = 0; i < count; ++i) {
            const TaskId before("t" + std::to_string(i - 1));
            add(TaskId("t" + std::to_string(i)),
                as_chain && i > 0 ? std::vector{before} : std::vector<TaskId>{});
        }
    }
};

std::size_t visits_beside_jobs(int count) {
    Rounds rounds;
    rounds.add_tasks(5, false);
    for (int i = 0; i < count; ++i) {
        const std::string id = std::to_string(i);
        rounds.add_waiting_job("slot" + id);
        rounds.add_waiting_job("fetch" + id).stage = Stage::fetching;
        rounds.add_waiting_job("person" + id).state = JobState::blocked;
        rounds.add_waiting_job("later" + id).not_before = rounds.now + 1h;
        Job& follower = rounds.add_waiting_job("after" + id);
        follower.stage = Stage::fetching;
        follower.after = {"j"};
    }
    rounds.step();
    return rounds.finish_one();
}

std::size_t visits_among_tasks(int count, bool as_chain) {
    Rounds rounds;
    rounds.add_tasks(count, as_chain);
    rounds.step();
    return rounds.finish_one();
}

} // namespace

TEST_CASE("a step visits no more cards for there being more that wait") {
    CHECK(visits_beside_jobs(50) == visits_beside_jobs(5));
    CHECK(visits_among_tasks(100, false) == visits_among_tasks(10, false));
    CHECK(visits_among_tasks(100, true) == visits_among_tasks(10, true));
}

TEST_CASE_FIXTURE(Rounds, "the far end of a chain hears that its first task needs a person") {
    add_tasks(5, true);
    step();
    finish_one(phase::Blocked{});
    CHECK(contains(task("t4").why.reason, "waits for t0"));
}

TEST_CASE_FIXTURE(Rounds, "a pause changes the reason of every task that waits for a slot") {
    add_tasks(10, false);
    step();
    work.paused = true;
    step();
    CHECK(task("t9").why == holds::paused());
    work.paused = false;
    step();
    CHECK(task("t9").why == holds::free_slot());
}

TEST_CASE_FIXTURE(Rounds, "a job whose fetch hangs or fails does not keep the others from asking") {
    add("t");
    for (int i = 0; i < 10; ++i) {
        add_waiting_job("f" + std::to_string(i)).stage = Stage::fetching;
    }
    CHECK_FALSE(has(step().effects, Effect{EffectKind::open_job, "f6"}));
    seen.being_served = {"f0"};
    seen.faults["f1"] = {.cause = "no route"};
    const Decision decision = step();
    for (const char* job : {"f0", "f1", "f7"}) {
        CHECK(has(decision.effects, Effect{EffectKind::open_job, job}));
    }
}

} // namespace loops::policy
