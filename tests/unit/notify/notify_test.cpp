#include "base/json.h"
#include "notify/notice_rules.h"
#include "notify/receivers.h"
#include "policy/holds.h"
#include "scratch.h"

using namespace loops;
using notify::NoticeKind;

namespace {

struct Watch {
    OpenWork work{.jobs = {{0, {{.id = "j", .state = JobState::running}, {{.id = "t", .job = "j"}}}}}};
    Job& job = work.jobs[0].job;
    Task& task = work.jobs[0].tasks[0];
    Settings settings;
    std::vector<notify::Standing> known;
    Time now{1000h};

    std::size_t told_after(Duration wait) {
        now += wait;
        auto due = notify::due_notices(known, notify::problems_of(work, settings, {}, now), settings, now);
        known = due.standings;
        return due.notices.size();
    }
};

} // namespace

TEST_CASE_FIXTURE(Watch, "a child that gives up, and a job that waits for its tasks, send nothing") {
    task.phase = phase::GaveUp{};
    CHECK(notify::notice_of({.to = "gave_up"}, job, task, {}).has_value());
    task.parent = "p";
    CHECK_FALSE(notify::notice_of({.to = "gave_up"}, job, task, {}).has_value());

    job.state = JobState::blocked;
    job.why.kind = HoldKind::tasks;
    CHECK_FALSE(notify::notice_of({.to = "blocked"}, job, {}, {}).has_value());
    job.why.kind = HoldKind::budget;
    CHECK(notify::notice_of({.to = "blocked"}, job, {}, {}).value_or(notify::Notice{}).kind ==
          NoticeKind::cap_reached);
}

TEST_CASE_FIXTURE(Watch, "a job that is done is offered for review only if it changed something") {
    job = {.id = "j",
           .repo = "/repo",
           .state = JobState::done,
           .branch = {.name = "job/j", .base = "base", .tip = "tip"}};
    const auto reason = [&] { return notify::notice_of({.to = "done"}, job, {}, {}).value().why.reason; };
    job.review.unchanged = true;
    CHECK(reason() == "It changed nothing.");
    job.review.unchanged = false;
    CHECK(contains(reason(), "job/j is ready for review"));
}

TEST_CASE_FIXTURE(Watch, "a pause is told once, across probes and restarts, and again in a later outage") {
    const Pause pause{.subject = "anthropic", .cause = PauseCause::overloaded};
    work.pauses = {pause};
    CHECK(told_after(0s) == 1);
    work.pauses[0].cause = PauseCause::rate_limit;
    CHECK(told_after(1min) == 0);
    work.pauses.clear();
    CHECK(told_after(48h) == 0);
    work.pauses = {pause};
    CHECK(told_after(1min) == 0);
    work.pauses.clear();
    CHECK(told_after(1min) + told_after(2h) == 0);
    work.pauses = {pause};
    CHECK(told_after(1min) == 1);
}

TEST_CASE_FIXTURE(Watch, "held work is told only once it has lasted, and never for `loops pause`") {
    task.why = policy::holds::paused();
    CHECK(told_after(0s) + told_after(1h) == 0);
    task.why = policy::holds::failing_step("no engine");
    CHECK(told_after(0s) + told_after(4min) == 0);
    CHECK(told_after(1min) == 1);
    CHECK(told_after(5h) == 0);
}

TEST_CASE_FIXTURE(Watch, "each block has one reminder") {
    task.phase = phase::Blocked{};
    for (int block = 0; block < 2; ++block) {
        task.changed_at = now;
        CHECK(told_after(23h) == 0);
        CHECK(told_after(1h) == 1);
        CHECK(told_after(48h) == 0);
    }
}

TEST_CASE("the longest notice fits each service, and keeps its command") {
    const std::string flood(100'000, '`');
    const board::Delivery delivery{.notice = {.title = flood, .why = {flood, "loops retry t " + flood}}};
    const std::string discord = text_member(
        parse_json(notify::webhook_request(NoticeFormat::discord, delivery).body).value(), "content");
    CHECK(discord.size() <= 2000);
    CHECK(std::ranges::count(discord, '`') == 6);
    CHECK(contains(discord, "loops retry t"));
    CHECK(notify::webhook_request(NoticeFormat::ntfy, delivery).body.size() <= 4096);
}
