#include "model/transitions.h"
#include "policy/steering/actions.h"
#include "policy/steering/steering.h"

#include <doctest/doctest.h>
#include <random>

using namespace loops;

namespace {

/// `a` has a child, `b` needs `a`, `c` needs `b`, and `d` stands apart.
struct SteeredJob {
    JobWork work{
        {.id = "j", .state = JobState::blocked, .stage = Stage::working, .why = {.kind = HoldKind::tasks}},
        {{.id = "a", .phase = phase::Blocked{}, .why = {.kind = HoldKind::question}, .tries = {.strikes = 2}},
         {.id = "kid", .parent = "a"},
         {.id = "b", .depends_on = {"a"}},
         {.id = "c", .depends_on = {"b"}},
         {.id = "d", .phase = phase::GaveUp{}, .tries = {.strikes = 3}}}};

    static std::string moves(const Result<policy::Steered>& steered) {
        Strings parts;
        const auto add = [&](const auto& card) {
            parts.push_back(card.id + ':' + std::string(name_of(state_of(card))));
        };
        std::ranges::for_each(steered->tasks, add);
        if (steered->job) {
            add(*steered->job);
        }
        return join(parts, " ");
    }

    static bool refused(const Result<policy::Steered>& steered, std::string_view advice) {
        return !steered && steered.error().kind() == ErrorKind::bad_input &&
               contains(steered.error().message(), advice);
    }
};

TEST_CASE_FIXTURE(SteeredJob, "whatever the states, an action that a card offers is not refused") {
    Config config;
    config.roles["qa"] = {.name = "qa"};
    work.job = {.id = "j", .repo = "/repo", .options = {.verify = "make"}};
    const auto carried_out = [&](const Action& action) -> policy::Steered {
        switch (action.kind) {
        case ActionKind::retry: return policy::retry(work, action.card);
        case ActionKind::fix_verify: return policy::fix_verify(work, action.card, config);
        case ActionKind::budget: return policy::set_cap(work, action.card, {.usd = 1}, 0, 0);
        case ActionKind::assign: return policy::assign(work, action.card, "qa");
        case ActionKind::reopen: return policy::sync(work, action.card, Task{.id = "more"}, config);
        case ActionKind::sync: return policy::sync(work, action.card, std::nullopt, config);
        case ActionKind::edit: return policy::edit_task(work, action.card, {.title = "New"}, false, config);
        case ActionKind::add_task: return policy::add_task(work, {.title = "New"}, "new", config);
        case ActionKind::duplicate: return policy::duplicate_task(work, action.card, "new", config);
        case ActionKind::skip: return policy::skip(work, action.card);
        case ActionKind::cancel: return policy::cancel(work, action.card);
        case ActionKind::archive: return policy::archive(work, action.card);
        case ActionKind::unarchive: return policy::unarchive(work, action.card);
        case ActionKind::run_next: return {{}, {policy::next_to_run(work, action.card)}};
        default: return policy::Steered{};
        }
    };
    std::mt19937 random(11);
    const auto draw = [&]<typename E>(E /*of*/) { return static_cast<E>(random() % enum_names(E{}).size()); };
    std::set<ActionKind> tried;
    for (int round = 0; round < 1000; ++round) {
        Job& job = work.job;
        job.state = draw(JobState{});
        job.why.kind = job.state == JobState::blocked ? draw(HoldKind{}) : HoldKind::none;
        job.stage = draw(Stage{});
        job.review.plan_approved = round % 4 > 0;
        for (Task& task : work.tasks) {
            task.role = random() % 2 == 0 ? "qa" : "removed";
            const TaskState state = is_finished(job.state) ? TaskState::done : draw(TaskState{});
            task.phase = phase_at(state, state == TaskState::running ? Step::agent : Step::none);
        }
        std::vector<Action> actions = policy::actions_of(work, config);
        std::ranges::copy(
            policy::actions_of(work.tasks[random() % work.tasks.size()], false, actions, config),
            std::back_inserter(actions));
        for (const Action& action : actions) {
            const auto outcome = guarded([&] { return carried_out(action); });
            REQUIRE_MESSAGE(bool(outcome), name_of(action.kind), ": ",
                            outcome ? "" : outcome.error().message());
            tried.insert(action.kind);
        }
    }
    CHECK(tried.size() == 15);
}

} // namespace

TEST_CASE_FIXTURE(SteeredJob, "cancel takes children and dependents, and skip only the children") {
    CHECK(moves(policy::cancel(work, "a")) == "a:cancelled kid:cancelled b:cancelled c:cancelled j:running");
    CHECK(moves(policy::skip(work, "a")) == "a:skipped kid:cancelled j:running");
    CHECK(policy::cancel(work, "j").tasks.size() == 5);
    CHECK(refused(guarded([&] { return policy::skip(work, "j"); }), "is a job"));
    work.tasks[2].phase = phase::Skipped{};
    CHECK(moves(policy::cancel(work, "a")) == "a:cancelled kid:cancelled j:running");
    work.tasks[1].phase = Landing{.candidate = Candidate{.standing = Standing::passed}};
    CHECK(refused(guarded([&] { return policy::cancel(work, "a"); }), "landing"));
}

TEST_CASE_FIXTURE(SteeredJob, "cancelling a reopened job leaves it done, and says what is not pushed") {
    work.job = {.id = "j",
                .repo = "/repo",
                .state = JobState::done,
                .stage = Stage::working,
                .branch = {.base = "base", .tip = "done", .pushed = "done"},
                .review = {.plan_approved = true}};
    work.tasks = {{.id = "a", .phase = phase::Done{}}};
    const policy::Steered reopened = policy::sync(work, "j", Task{.id = "more"}, {});
    work.job = reopened.job.value();
    work.tasks.push_back(reopened.tasks.at(0));
    CHECK(moves(policy::cancel(work, "j")) == "more:cancelled j:done");
    CHECK(policy::cancel(work, "j").job->why.command().empty());
    work.job.branch.tip = "merged";
    CHECK(policy::cancel(work, "j").job->why.command() == "loops sync j");
    work.tasks[1].phase = Landing{.candidate = Candidate{.standing = Standing::passed}};
    CHECK(refused(guarded([&] { return policy::cancel(work, "j"); }), "landing"));
    work.job.review.reopened.clear();
    CHECK(moves(policy::cancel(work, "j")) == "more:cancelled j:cancelled");
}

TEST_CASE_FIXTURE(SteeredJob, "retry frees what has stopped, and resets its counters") {
    CHECK(moves(policy::retry(work, "j")) == "a:todo d:ready j:running");
    CHECK(policy::retry(work, "d").tasks[0].tries.strikes == 0);
    CHECK(refused(guarded([&] { return policy::retry(work, "b"); }), "loops comment b"));
    work.tasks[4] = {.id = "d", .phase = phase::Crashed{}, .not_before = Time(1h), .tries = {.strikes = 1}};
    const Task hurried = policy::retry(work, "d").tasks[0];
    CHECK(hurried.not_before == Time{});
    CHECK(hurried.tries.strikes == 1);
}

TEST_CASE_FIXTURE(SteeredJob, "a held job goes on from its stage") {
    work.job.why.kind = HoldKind::base_check;
    work.job.stage = Stage::checking_base;
    CHECK(moves(policy::retry(work, "j")) == "j:triage");
    CHECK(moves(policy::after_allow(work, {"j", "a"})) == "j:triage");
    work.job.mode = Mode::pre;
    CHECK(moves(policy::retry(work, "j")) == "j:running");
    CHECK(policy::retry(work, "j").job->stage == Stage::checking_base);
}

TEST_CASE_FIXTURE(SteeredJob, "only approve lifts an approval, and a comment has the plan made again") {
    CHECK(refused(guarded([&] { return policy::approve(work, "j"); }), "no approval"));
    work.job.why.kind = HoldKind::plan_approval;
    CHECK(refused(guarded([&] { return policy::retry(work, "j"); }), "loops approve j"));
    CHECK(policy::approve(work, "j").job->review.plan_approved);
    CHECK(moves(policy::after_comment(work, "j")) == "j:triage");
    CHECK(policy::after_comment(work, "j").job->stage == Stage::planning);
    CHECK(moves(policy::after_comment(work, "a")).empty());
    work.job.why.kind = HoldKind::protected_paths;
    work.job.branch.tip = "c0ffee";
    CHECK(policy::approve(work, "j").job->review.approved == "c0ffee");
}

TEST_CASE_FIXTURE(SteeredJob, "a budget must be above the spend, and frees only what it stopped") {
    CHECK(refused(guarded([&] { return policy::set_cap(work, "j", {.usd = 5}, 5, 0); }), "$5.00"));
    CHECK(moves(policy::set_cap(work, "j", {.usd = 6}, 5, 0)) == "j:blocked");
    work.tasks[0].why.kind = HoldKind::budget;
    work.job.cap.tokens = 100;
    const auto raised = policy::set_cap(work, "j", {.usd = 6}, 5, 0);
    CHECK(moves(raised) == "a:todo j:running");
    CHECK(raised.job->cap.usd == 6);
    CHECK(raised.job->cap.tokens == 100);
}

TEST_CASE_FIXTURE(SteeredJob, "whatever the states, steering makes only legal moves") {
    std::mt19937 random(7);
    const auto draw = [&]<typename E>(E& value) {
        value = static_cast<E>(random() % enum_names(value).size());
    };
    int illegal = 0;
    int accepted = 0;
    for (int round = 0; round < 2000; ++round) {
        draw(work.job.state);
        draw(work.job.why.kind);
        draw(work.job.stage);
        draw(work.job.mode);
        // A job that was once done is past its planning.
        work.job.review.reopened = work.job.state != JobState::triage && round % 2 == 0 ? "done" : "";
        for (Task& task : work.tasks) {
            TaskState state{};
            draw(state);
            task.phase = phase_at(state, state == TaskState::running ? Step::agent : Step::none);
            draw(task.why.kind);
        }
        const std::string id = round % 3 == 0 ? "j" : work.tasks[random() % work.tasks.size()].id;
        for (const auto& command : std::vector<std::function<policy::Steered()>>{
                 [&] { return policy::cancel(work, id); }, [&] { return policy::skip(work, id); },
                 [&] { return policy::retry(work, id); }, [&] { return policy::approve(work, id); },
                 [&] { return policy::assign(work, id, "qa"); },
                 [&] { return policy::set_cap(work, id, {.usd = 1}, 0, 0); },
                 [&] { return policy::after_comment(work, id); },
                 [&] { return policy::after_allow(work, {id}); }}) {
            const auto steered = guarded(command);
            if (!steered) {
                continue;
            }
            ++accepted;
            const auto judge = [&](auto from, auto to) {
                illegal += from != to && !may_move(from, to) ? 1 : 0;
            };
            judge(work.job.state, steered->job.value_or(work.job).state);
            for (const Task& task : steered->tasks) {
                judge(work.task(task.id)->state(), task.state());
            }
        }
    }
    CHECK(accepted > 5000);
    CHECK(illegal == 0);
}
