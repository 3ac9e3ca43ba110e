#pragma once

#include "board/ledger.h"
#include "gateway/gateway.h"
#include "net/server.h"
#include "scratch.h"

#include <mutex>
#include <thread>

namespace loops {

struct SeenRequest {
    net::RequestHead head;
    std::string body;
};

/// A provider, or any other HTTP server, on a loopback port of its own.
class TestServer {
public:
    using Script = std::function<void(const SeenRequest&, net::Connection&)>;

    TestServer();

    /// "127.0.0.1:PORT".
    [[nodiscard]] const std::string& authority() const { return authority_; }
    void script(Script script);
    void answer(const HttpReply& reply);
    /// Keeps the port, and refuses connections to it.
    void go_down();
    std::vector<SeenRequest> seen();

private:
    void serve(net::Connection& client, const Result<net::RequestHead>& head);

    Fd reserved_port_;
    std::string authority_;
    std::mutex mutex_;
    Script script_;
    std::vector<SeenRequest> seen_;
    net::Server server_;
};

/// A gateway with attempts "a", "b" and "c" of task "t" in job "j", and a check "v". Every provider is
/// the test's server. Input is free, and a thousand tokens of output cost a dollar.
struct Rig {
    static constexpr const char* key = "sk-the-real-key";
    static constexpr const char* ask = R"({"model": "m", "max_tokens": 1000})";

    Rig();

    void reconfigure();
    /// As if the wait of each pause had run out.
    void expire_pauses();
    [[nodiscard]] fs::path socket(const AttemptId& attempt) const {
        return scratch.path / (attempt + ".sock");
    }
    [[nodiscard]] HttpRequest request(const std::string& body, const std::string& path = "/v1/messages",
                                      const AttemptId& attempt = "a") const;
    [[nodiscard]] HttpReply post(const std::string& body = ask, const std::string& path = "/v1/messages",
                                 const AttemptId& attempt = "a") const;
    [[nodiscard]] Fd connect() const;
    /// Sends the bytes, and gives all that comes back.
    [[nodiscard]] std::string exchange(const std::string& bytes) const;

    Scratch scratch;
    Home home{scratch.path};
    TestServer server;
    Config config;
    board::Board board;
    board::Ledger ledger{board};
    std::optional<gateway::Gateway> gateway;
};

/// A Messages reply that used 10 tokens of input.
HttpReply reply_using(std::int64_t output);

inline const HttpReply stream_head{200, {{"content-type", "text/event-stream"}}};
inline const std::string stream_start =
    "data: {\"type\": \"message_start\", \"message\": {\"usage\": {\"input_tokens\": 10}}}\n\n";
inline const std::string stream_end = "data: {\"type\": \"message_delta\", \"usage\": {\"output_tokens\": "
                                      "50}}\n\ndata: {\"type\": \"message_stop\"}\n\n";

} // namespace loops
