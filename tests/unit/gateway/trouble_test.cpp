#include "rig.h"

using namespace loops;

TEST_CASE_FIXTURE(Rig, "provider trouble pauses, costs nothing, and ends with a good reply") {
    for (const auto& [status, trouble] : {std::pair{429, PauseCause::rate_limit},
                                          {529, PauseCause::overloaded},
                                          {401, PauseCause::bad_key},
                                          {402, PauseCause::no_credit},
                                          {404, PauseCause::unknown_model}}) {
        const Spend before = ledger.settled({});
        // A 402 that names a time is a limit on credit in flight, which passes.
        const Headers wait = status == 402 ? Headers{} : Headers{{"retry-after", "50"}};
        server.answer({status, wait, R"({"error": {"message": "sk-the-real-key fails"}})"});
        const HttpReply reply = post();
        CHECK(reply.status == status);
        CHECK_FALSE(contains(reply.body, key));
        const Pause pause = board.pauses().at(0);
        CHECK(pause.cause == trouble);
        CHECK(pause.subject == (status == 404 ? "p/m" : "p"));
        CHECK(pause.until >= pause.since + 50s);
        CHECK_FALSE(contains(pause.reason, key));
        CHECK(board.incidents("a").at(0).why.reason == pause.reason);
        CHECK(ledger.settled({}).calls == before.calls);

        server.answer(reply_using(50));
        const std::size_t sent = server.seen().size();
        CHECK_FALSE(post(ask, "/v1/messages", "b").ok());
        CHECK(server.seen().size() == sent);
        expire_pauses();
        CHECK(post().ok());
        CHECK(board.pauses().empty());
        CHECK(board.incidents("a").empty());
    }
}

TEST_CASE_FIXTURE(Rig, "a request that is itself at fault pauses nothing") {
    const std::string error = R"({"error": {"message": "prompt is too long"}})";
    server.answer({400, {}, error});
    CHECK(post().body == error);
    server.answer({404});
    CHECK(post(ask, "/v1/messages/count_tokens").status == 404);
    CHECK(board.pauses().empty());
    CHECK(board.incidents("a").empty());
    CHECK(ledger.calls({}).empty());
}

TEST_CASE_FIXTURE(Rig,
                  "an error inside a 200 stream is trouble too, and is charged only if the model had begun") {
    const std::string error = "data: {\"type\": \"error\", \"error\": {\"type\": \"overloaded_error\"}}\n\n";
    server.answer({200, stream_head.headers, error});
    CHECK(post().body == error);
    CHECK(board.pauses().at(0).cause == PauseCause::overloaded);
    CHECK(ledger.calls({}).empty());
    expire_pauses();
    server.answer({200, stream_head.headers, stream_start + error});
    CHECK(post().ok());
    CHECK(ledger.settled({}).estimated == 1);
}

TEST_CASE_FIXTURE(Rig, "a request that always draws a 500 is given up only if the provider answers others") {
    bool is_down = false;
    SUBCASE("alone") {}
    SUBCASE("in an outage") { is_down = true; }
    server.script([&](const SeenRequest& seen, net::Connection& client) {
        client.reply(is_down || seen.body == ask ? HttpReply{500} : reply_using(1));
    });
    HttpReply last;
    for (int call = 0; call < 6; ++call) {
        expire_pauses();
        last = post();
    }
    CHECK(last.status == (is_down ? 500 : 400));
    CHECK(board.pauses().empty() != is_down);
    CHECK(board.incidents("a").at(0).kind == (is_down ? IncidentKind::provider : IncidentKind::unanswerable));
}

TEST_CASE_FIXTURE(Rig, "a stream that stalls is charged in full only once") {
    config.settings.providers["p"].stall_timeout = 100ms;
    reconfigure();
    server.script(
        [](const SeenRequest&, net::Connection& client) { client.stream(stream_head, stream_start); });
    for (int call = 0; call < 3; ++call) {
        expire_pauses();
        CHECK_FALSE(http_send(request(R"({"model": "m", "max_tokens": 1000, "stream": true})")));
    }
    CHECK(contains(board.pauses().at(0).reason, "sent nothing for"));
    CHECK(ledger.settled({}).usd >= 1);
    CHECK(ledger.settled({}).usd < 1.01);
}

TEST_CASE_FIXTURE(Rig, "a provider that is down costs nothing") {
    server.go_down();
    CHECK(post().status == 502);
    CHECK(contains(board.pauses().at(0).reason, "providers.p.base_url"));
    CHECK(ledger.calls({}).empty());
}

TEST_CASE_FIXTURE(Rig, "a missing key is named, and nothing is sent") {
    config.variables.clear();
    reconfigure();
    CHECK(post().header("x-should-retry") == "false");
    CHECK(contains(board.incidents("a").at(0).why.reason, "set KEY in config/.env"));
    CHECK(board.pauses().at(0).cause == PauseCause::bad_key);
    CHECK(server.seen().empty());
}
