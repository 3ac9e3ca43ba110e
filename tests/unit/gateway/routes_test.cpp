#include "rig.h"

#include <poll.h>

#include <future>

using namespace loops;

TEST_CASE_FIXTURE(Rig, "the token is swapped for the key, and the call is metered") {
    HttpRequest call = request(ask, "/v1/messages?beta=true");
    call.headers.insert(call.headers.end(),
                        {{"anthropic-beta", "b1"}, {"accept-encoding", "gzip"}, {"cookie", "c"}});
    CHECK(http_send(call)->body == reply_using(50).body);

    const SeenRequest seen = server.seen().at(0);
    CHECK(seen.head.target == "/v1/messages?beta=true");
    CHECK(seen.body == ask);
    CHECK(seen.head.header("x-api-key") == key);
    CHECK(seen.head.header("anthropic-beta") == "b1");
    CHECK(seen.head.header("accept-encoding").empty());
    CHECK(seen.head.header("cookie").empty());
    const Call metered = ledger.calls({.job = "j", .task = "t", .attempt = "a"}).at(0);
    CHECK(metered.charge == Charge::metered);
    CHECK(metered.model == "p/m");
    CHECK(metered.usage == Usage{.input = 10, .output = 50});
    CHECK(*metered.usd == doctest::Approx(0.05));
}

TEST_CASE_FIXTURE(Rig, "a token works on its own socket, while its attempt lives, and a check has no model") {
    HttpRequest call = request(ask);
    call.headers = {{"authorization", "Bearer token-b"}};
    CHECK(http_send(call)->status == 401);
    call.unix_socket = socket("b");
    CHECK(http_send(call)->status == 200);
    gateway->close("b");
    CHECK_FALSE(http_send(call));
    CHECK(post(ask, "/v1/messages", "v").status == 403);
    CHECK(server.seen().size() == 1);
}

TEST_CASE_FIXTURE(Rig, "a socket may lie deeper than an address holds, and is open to any user") {
    const fs::path folder = scratch.path / std::string(150, 'd');
    board.save(Attempt{.id = "d", .job = "j", .task = "d"});
    const gateway::Grant grant{{"j", "t", "d", "backend"}, "token-d", folder / "d.sock"};
    gateway->open(grant);
    gateway->close("d");
    gateway->open(grant);
    gateway->open(grant);
    CHECK(fs::status(grant.socket).permissions() == static_cast<fs::perms>(0666));
    fs::create_symlink(grant.socket, socket("d"));
    CHECK(post(ask, "/v1/messages", "d").status == 200);
}

TEST_CASE_FIXTURE(Rig, "what a role may not ask for is refused, recorded and never sent") {
    CHECK(post(R"({"model": "dear"})").status == 400);
    CHECK(post(R"({"model": "m", "tools": [{"type": "web_search_20250305"}]})").status == 400);
    CHECK(contains(post(ask, "/v1/responses").body, "api: anthropic"));
    CHECK(post(ask, "/v1/files").status == 404);
    CHECK(server.seen().empty());
    CHECK(board.incidents("a").size() == 4);
    CHECK(board.incidents("a").at(0).kind == IncidentKind::refused_call);

    for (int path = 0; path < 30; ++path) {
        CHECK(post(ask, "/v1/" + std::to_string(path)).status == 404);
    }
    CHECK(board.incidents("a").size() == 20);
}

TEST_CASE_FIXTURE(Rig, "a local server takes every format, with no key, and counting is not metered") {
    config.roles["backend"].model = "local/m";
    reconfigure();
    for (const char* path :
         {"/v1/messages", "/v1/messages/count_tokens", "/v1/chat/completions", "/v1/responses"}) {
        CHECK(post(R"({"model": "local/m"})", path).status == 200);
        const net::RequestHead head = server.seen().back().head;
        CHECK(head.target == path);
        CHECK((head.header("x-api-key") + head.header("authorization")).empty());
    }
    CHECK(ledger.settled({}).calls == 3);
    CHECK(ledger.settled({}).unpriced == 0);
}

TEST_CASE_FIXTURE(Rig, "a stream reaches the agent before it has ended, with the key masked") {
    std::promise<void> arrived;
    server.script([&](const SeenRequest&, net::Connection& client) {
        client.stream(stream_head, stream_start + ": sk-the-");
        CHECK(arrived.get_future().wait_for(30s) == std::future_status::ready);
        client.stream(stream_head, "real-key\n\n" + stream_end);
        client.end_stream(true);
    });
    std::string received;
    HttpRequest call = request(ask);
    call.on_body = [&](const HttpReply&, std::string_view chunk) {
        if (received.empty()) {
            arrived.set_value();
        }
        received += chunk;
        return true;
    };
    CHECK(http_send(call)->header("content-type") == "text/event-stream");
    CHECK(received == stream_start + ": [secret]\n\n" + stream_end);
    CHECK(ledger.settled({}).usage.output == 50);
}

TEST_CASE_FIXTURE(Rig, "one connection takes chunked, continued and absolute-form requests in turn") {
    const std::string head = " HTTP/1.1\r\nX-Api-Key: token-a\r\n";
    const std::string reply =
        exchange("POST /v1/messages" + head +
                 "Transfer-Encoding: chunked\r\n\r\n5\r\n{\"mod\r\n9\r\nel\": \"m\"}\r\n0\r\n\r\n" +
                 "POST http://" + server.authority() + "/v1/messages" + head +
                 "Expect: 100-continue\r\nContent-Length: 14\r\n\r\n{\"model\": \"m\"}");
    CHECK(contains(reply, "100 Continue"));
    CHECK(ledger.settled({}).calls == 2);
}

TEST_CASE_FIXTURE(Rig, "a request that is malformed or too large gets a clear answer") {
    const std::string head = "POST /v1/messages HTTP/1.1\r\nX-Api-Key: token-a\r\n";
    CHECK(exchange("\x16\x03\x01 hello\r\n\r\n").starts_with("HTTP/1.1 400"));
    CHECK(exchange(head + "X-Long: " + std::string(100'000, 'x')).starts_with("HTTP/1.1 431"));
    CHECK(exchange(head + "Content-Length: 99999999999\r\n\r\n").starts_with("HTTP/1.1 413"));
    CHECK(exchange(head + "Transfer-Encoding: chunked\r\n\r\nfffffffff\r\n").starts_with("HTTP/1.1 413"));
    CHECK(exchange(head + "Transfer-Encoding: chunked\r\n\r\n1;" + std::string(100'000, 'x'))
              .starts_with("HTTP/1.1 413"));
    CHECK(exchange(head + "Content-Length: 9\r\n\r\n{").starts_with("HTTP/1.1 400"));
    CHECK(contains(post("{\"model\": ").body, "not valid JSON"));
    CHECK(server.seen().empty());
}

TEST_CASE_FIXTURE(Rig, "an attempt that holds many idle connections delays no other, nor its own end") {
    std::vector<Fd> idle;
    idle.reserve(120);
    while (idle.size() < 120) {
        idle.push_back(connect());
    }
    CHECK(post(ask, "/v1/messages", "b").status == 200);
    gateway->close("a");
    CHECK(std::ranges::all_of(idle, [](const Fd& client) {
        pollfd watched{client.get(), POLLRDHUP};
        return poll(&watched, 1, 0) > 0;
    }));
}
