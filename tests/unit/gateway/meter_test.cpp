#include "base/json.h"
#include "policy/spend/budget.h"
#include "rig.h"

#include <future>

using namespace loops;

TEST_CASE_FIXTURE(Rig, "three greedy agents stay within one cap together (invariant 6)") {
    config.settings.budget.job.usd = 10.5;
    reconfigure();
    server.script([](const SeenRequest& seen, net::Connection& client) {
        std::this_thread::sleep_for(5ms); // So that calls overlap.
        client.reply(reply_using(Json::parse(seen.body)["max_tokens"].get<std::int64_t>()));
    });
    const auto spend_all = [&](const char* attempt) {
        HttpReply reply;
        for (int call = 0; call < 20 && (call == 0 || reply.ok()); ++call) {
            reply = post(ask, "/v1/messages", attempt);
        }
        return reply;
    };
    std::array agents{std::async(std::launch::async, spend_all, "a"),
                      std::async(std::launch::async, spend_all, "b"),
                      std::async(std::launch::async, spend_all, "c")};
    for (auto& agent : agents) {
        const HttpReply last = agent.get();
        CHECK(last.status == 402);
        CHECK(last.header("x-should-retry") == "false");
    }
    CHECK(ledger.settled({}).usd <= 10.5);
    CHECK(ledger.settled({}).usd > 10.49);
    CHECK(ledger.reserved({}).calls == 0);
    const Incident incident = board.incidents("b").at(0);
    CHECK(incident.kind == IncidentKind::budget);
    CHECK(incident.subject == "j");
    CHECK(incident.why.command() == "loops budget j 21");

    Job job = board.job("j").value();
    job.cap.usd = 21;
    board.save(job, wall_time());
    CHECK(post().status == 200);
}

TEST_CASE_FIXTURE(Rig, "a reservation that is in the way delays a call, and neither lowers nor stops it") {
    config.settings.budget.job.usd = 1.5;
    reconfigure();
    server.script([](const SeenRequest&, net::Connection& client) {
        std::this_thread::sleep_for(20ms);
        client.reply(reply_using(50));
    });
    auto other = std::async(std::launch::async, [&] { return post(ask, "/v1/messages", "b"); });
    CHECK(post().status == 200);
    CHECK(other.get().status == 200);
    CHECK(server.seen().at(0).body == ask);
    CHECK(server.seen().at(1).body == ask);
}

TEST_CASE_FIXTURE(Rig, "a task's cap in tokens stops an OpenAI agent in its own terms") {
    config.settings.model = "o/m";
    config.settings.budget.task.tokens = 100;
    reconfigure();
    const HttpReply reply = post(ask, "/v1/responses");
    CHECK(reply.status == 429);
    CHECK(Json::parse(reply.body)["error"]["code"] == "insufficient_quota");
    CHECK(board.incidents("a").at(0).subject == "t");
    CHECK(board.incidents("a").at(0).why.command().ends_with("--tokens"));
}

TEST_CASE_FIXTURE(Rig, "the day's cap counts today's calls of all jobs, and pauses every model") {
    const Time now = wall_time();
    ledger.save({.job = "old", .charge = Charge::metered, .usd = 50, .at = now - 48h});
    CHECK(post().status == 200);
    ledger.save({.job = "other", .charge = Charge::metered, .usd = 50, .at = now + 1min});
    CHECK(post().status == 402);
    CHECK(board.incidents("a").at(0).kind == IncidentKind::day_budget);
    const Pause pause = board.pauses().at(0);
    CHECK(pause.subject.empty());
    CHECK(pause.until == policy::next_day_start(pause.since, config.settings.budget));
    CHECK(gateway->call({.job = "j"}, "p/m", ask, {}).error().kind() == ErrorKind::unavailable);
}

TEST_CASE_FIXTURE(Rig, "a model with no price is paused under a dollar cap, and runs without one") {
    config.prices.clear();
    reconfigure();
    CHECK(contains(post().body, "p/m: {input: USD, output: USD}"));
    CHECK(board.incidents("a").at(0).kind == IncidentKind::provider);
    CHECK(board.pauses().at(0).subject == "p/m");
    config.settings.budget = {.job = {}, .day = {}};
    reconfigure();
    expire_pauses();
    CHECK(post().status == 200);
    CHECK(ledger.settled({}).unpriced == 1);
}

TEST_CASE_FIXTURE(Rig, "a stream that the provider cuts is charged at its reservation") {
    server.script([](const SeenRequest&, net::Connection& client) {
        client.stream(stream_head, stream_start);
        client.end_stream(false);
    });
    CHECK_FALSE(http_send(request(ask)));
    CHECK(ledger.settled({}).estimated == 1);
    CHECK(ledger.settled({}).usd == doctest::Approx(1));
    CHECK(board.pauses().at(0).cause == PauseCause::unreachable);
}

TEST_CASE_FIXTURE(Rig, "closing an attempt cuts its stream and settles it, and blames no provider") {
    server.script(
        [](const SeenRequest&, net::Connection& client) { client.stream(stream_head, stream_start); });
    HttpRequest call = request(ask);
    call.on_body = [&](const HttpReply&, std::string_view) {
        CHECK(ledger.reserved({}).calls == 1);
        gateway->close("a");
        CHECK(ledger.settled({}).estimated == 1);
        return true;
    };
    CHECK_FALSE(http_send(call));
    CHECK(ledger.reserved({}).calls == 0);
    CHECK(board.pauses().empty());
}

TEST_CASE_FIXTURE(Rig, "what a dead daemon left reserved is charged at the next start") {
    ledger.save({.job = "j", .usd = 3, .at = wall_time()});
    gateway.emplace(home, std::make_shared<Config>(config), [] {});
    CHECK(ledger.settled({}).usd == doctest::Approx(3));
    CHECK(ledger.settled({}).estimated == 1);
}

TEST_CASE_FIXTURE(Rig, "the daemon's own calls are metered and capped") {
    const Payer planner{.job = "j", .role = "planner"};
    CHECK(gateway->call(planner, "p/m", ask, {})->ok());
    CHECK(ledger.calls({}).at(0).role == "planner");
    server.answer({400, {}, "{}"});
    CHECK(gateway->call(planner, "o/m", ask, {})->status == 400);
    CHECK(server.seen().back().head.target == "/v1/chat/completions");
    CHECK(server.seen().back().head.header("authorization") == std::string("Bearer ") + key);
    server.answer({529, {}, "{}"});
    CHECK(gateway->call(planner, "p/m", ask, {}).error().kind() == ErrorKind::unavailable);
    config.settings.budget.job.usd = 0.1;
    reconfigure();
    expire_pauses();
    CHECK(gateway->call(planner, "p/m", ask, {}).error().kind() == ErrorKind::capped);
}
