#include "rig.h"

using namespace loops;

TEST_CASE_FIXTURE(Rig, "provider trouble pauses, costs nothing, and ends with a good reply") {
    for (const auto& [status, trouble] : {std::pair{429, Trouble::rate_limit},
                                          {529, Trouble::overloaded},
                                          {401, Trouble::bad_key},
                                          {402, Trouble::no_credit},
                                          {404, Trouble::unknown_model}}) {
        const Spend before = ledger.settled({});
        server.answer(
            {status, {{"retry-after", "90"}}, R"({"error": {"message": "sk-the-real-key fails"}})"});
        const HttpReply reply = post();
        CHECK(reply.status == status);
        CHECK_FALSE(contains(reply.body, key));
        const Pause pause = board.pauses().at(0);
        CHECK(pause.trouble == trouble);
        CHECK(pause.subject == (status == 404 ? "p/m" : "p"));
        CHECK(pause.until >= pause.since + 90s);
        CHECK_FALSE(contains(pause.why.reason, key));
        CHECK(board.incidents("a").at(0).why == pause.why);
        CHECK(ledger.settled({}).calls == before.calls);

        server.answer(reply_using(50));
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
    CHECK(board.pauses().at(0).trouble == Trouble::overloaded);
    CHECK(ledger.calls({}).empty());
    server.answer({200, stream_head.headers, stream_start + error});
    CHECK(post().ok());
    CHECK(ledger.settled({}).estimated == 1);
}

TEST_CASE_FIXTURE(Rig, "a provider that is down costs nothing") {
    server.go_down();
    CHECK(post().status == 502);
    CHECK(contains(board.pauses().at(0).why.reason, "providers.p.base_url"));
    CHECK(ledger.calls({}).empty());
}

TEST_CASE_FIXTURE(Rig, "a missing key is named, and nothing is sent") {
    config.variables.clear();
    reconfigure();
    CHECK(post().header("x-should-retry") == "false");
    CHECK(contains(board.incidents("a").at(0).why.reason, "set KEY in config/.env"));
    CHECK(board.pauses().at(0).trouble == Trouble::bad_key);
    CHECK(server.seen().empty());
}
