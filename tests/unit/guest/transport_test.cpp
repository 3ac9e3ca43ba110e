#include "base/files.h"
#include "base/text.h"
#include "guest/agent/transport.h"

#include <arpa/inet.h>
#include <doctest/doctest.h>
#include <sys/socket.h>
#include <thread>

namespace loops::guest::agent {
namespace {

/// Posts to a server of its own, which reads the request, writes `answer` and closes.
Result<Response> answered_with(const std::string& answer) {
    const Fd listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    REQUIRE(listen(listener.get(), 1) == 0);
    getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size);
    const std::jthread server([&] {
        const Fd client(accept(listener.get(), nullptr, nullptr));
        for (std::string request; !request.ends_with("\r\n\r\n{}");) {
            request += read_up_to(client.get(), 1);
        }
        (void)write_all(client.get(), answer);
    });
    return post_over_http({"http://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/v1", {}, "{}"});
}

TEST_CASE("a reply may be sized, chunked or ended by closing") {
    auto sized = answered_with("HTTP/1.1 429 Slow\r\nRetry-After: 7\r\nContent-Length: 2\r\n\r\nno");
    CHECK((sized->status == 429 && sized->headers["retry-after"] == "7" && sized->body == "no"));
    const std::string large(0x20000, 'x');
    CHECK(answered_with("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n20000\r\n" + large +
                        "\r\n1\r\ny\r\n0\r\n\r\n")
              ->body == large + 'y');
    CHECK(answered_with("HTTP/1.0 200 OK\r\n\r\nall")->body == "all");
}

TEST_CASE("a reply that stops early is an error") {
    for (const char* answer :
         {"", "HTTP/1.1 200", "nonsense\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf",
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\ny\r\n"}) {
        CHECK(!answered_with(answer));
    }
    CHECK(post_over_http({"/v1/messages"}).error().kind() == ErrorKind::bad_input);
}

} // namespace
} // namespace loops::guest::agent
