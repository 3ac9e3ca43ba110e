#include "rig.h"

using namespace loops;

TEST_CASE_FIXTURE(Rig, "a host that is not listed is refused with the command that allows it") {
    const std::string tunnel = "CONNECT " + server.authority() + " HTTP/1.1\r\n\r\n";
    const std::string command = "loops allow " + server.authority() + " --job j";
    const std::string refusal = exchange(tunnel);
    CHECK(refusal.starts_with("HTTP/1.1 403"));
    CHECK(contains(refusal, command));
    const Incident incident = board.incidents("a").at(0);
    CHECK(incident.kind == IncidentKind::refused_host);
    CHECK(incident.why.command() == command);

    board.allow_host("another", incident.subject);
    CHECK(exchange(tunnel).starts_with("HTTP/1.1 403"));
    board.allow_host("j", incident.subject);
    CHECK(exchange(tunnel).starts_with("HTTP/1.1 200"));
}

TEST_CASE_FIXTURE(Rig, "a tunnel carries large bodies both ways, and bytes sent before it opened") {
    config.settings.allow = {server.authority()};
    reconfigure();
    const std::string large(3 * mib, 'x');
    server.script(
        [](const SeenRequest& seen, net::Connection& client) { client.reply({200, {}, seen.body}); });
    const std::string reply =
        exchange("CONNECT " + server.authority() + " HTTP/1.0\r\n\r\nPUT / HTTP/1.1\r\nContent-Length: " +
                 std::to_string(large.size()) + "\r\n\r\n" + large);
    CHECK(reply.starts_with("HTTP/1.1 200 Connection established\r\n\r\nHTTP/1.1 200 OK"));
    CHECK(reply.ends_with("\r\n\r\n" + large));
}

TEST_CASE_FIXTURE(Rig, "plain HTTP goes to the host of its URL, without the proxy's headers") {
    Job job = board.job("j").value();
    job.options.allow = {server.authority()};
    board.save(job, wall_time());
    server.answer({201, {}, "made"});
    CHECK(exchange("POST http://" + server.authority() +
                   "?q=1 HTTP/1.1\r\nHost: other\r\nProxy-Authorization: p\r\nAccept: a\r\nContent-Length: "
                   "2\r\n\r\nhi")
              .ends_with("made"));
    const SeenRequest seen = server.seen().at(0);
    CHECK(seen.head.target == "/?q=1");
    CHECK(seen.body == "hi");
    CHECK(seen.head.header("host") == server.authority());
    CHECK(seen.head.header("accept") == "a");
    CHECK(seen.head.header("proxy-authorization").empty());
}

TEST_CASE_FIXTURE(Rig, "an allowed host that is down, or a target that is no host, is not a refusal") {
    board.allow_host("", server.authority());
    server.go_down();
    CHECK(exchange("CONNECT " + server.authority() + " HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 502"));
    CHECK(exchange("CONNECT `x`;" + server.authority() + " HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 400"));
    CHECK(exchange("GET ftp://" + server.authority() + "/ HTTP/1.1\r\n\r\n").starts_with("HTTP/1.1 400"));
    CHECK(board.incidents("a").empty());
}
