#include "rig.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace loops {
namespace {

fs::path new_database(const Home& home) {
    home.make_folders();
    return home.database();
}

} // namespace

TestServer::TestServer()
    : server_(
          "127.0.0.1", 0,
          {"test server",
           {.connections = 1000, .head_size = 32 * kib, .head_time = 5min, .body_time = 2min, .stall = 2min},
           std::bind_front(&TestServer::serve, this)}) {
    authority_ = "127.0.0.1:" + std::to_string(server_.port());
    answer(reply_using(50));
}

void TestServer::serve(net::Connection& client, const Result<net::RequestHead>& head) {
    const SeenRequest request{*head, client.read_body(64 * mib).value()};
    std::unique_lock lock(mutex_);
    seen_.push_back(request);
    const Script script = script_;
    lock.unlock();
    script(request, client);
}

void TestServer::script(Script script) {
    const std::scoped_lock lock(mutex_);
    script_ = std::move(script);
}

void TestServer::answer(const HttpReply& reply) {
    script([reply](const SeenRequest&, net::Connection& client) { client.reply(reply); });
}

void TestServer::go_down() {
    server_.stop();
    const sockaddr_in address{AF_INET, htons(server_.port()), {htonl(INADDR_LOOPBACK)}};
    reserved_port_ = Fd(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    REQUIRE(bind(reserved_port_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
}

std::vector<SeenRequest> TestServer::seen() {
    const std::scoped_lock lock(mutex_);
    return seen_;
}

Rig::Rig() : board(new_database(home)) {
    const std::string url = "http://" + server.authority();
    config.settings.providers = {{"p", {Api::anthropic, url, "KEY"}},
                                 {"o", {Api::openai, url + "/v1", "KEY"}},
                                 {"local", {Api::openai, url + "/v1", "", true}}};
    config.settings.providers["o"].format = config.settings.providers["local"].format =
        Format::chat_completions;
    config.settings.model = "p/m";
    config.settings.allow = {};
    config.variables["KEY"] = key;
    config.prices = {{"p/m", {.output = 1000}}, {"o/m", {.output = 1000}}};
    config.roles["backend"].name = "backend";
    board.save(Job{.id = "j"}, wall_time());
    board.save(Task{.id = "t", .job = "j"}, wall_time());
    gateway.emplace(home, std::make_shared<Config>(config), [] {});
    for (const AttemptId id : {"a", "b", "c", "v"}) {
        board.save(Attempt{.id = id, .job = "j", .task = TaskId(id)});
        gateway->open({{"j", "t", id, id == "v" ? "" : "backend"}, "token-" + id, socket(id)});
    }
}

void Rig::reconfigure() { gateway->reconfigure(std::make_shared<Config>(config)); }

void Rig::expire_pauses() {
    for (Pause pause : board.pauses()) {
        pause.until = pause.since;
        board.save(pause);
    }
}

HttpRequest Rig::request(const std::string& body, const std::string& path, const AttemptId& attempt) const {
    return {.method = "POST",
            .url = "http://localhost" + path,
            .headers = {{"x-api-key", "token-" + attempt}},
            .body = body,
            .unix_socket = socket(attempt)};
}

HttpReply Rig::post(const std::string& body, const std::string& path, const AttemptId& attempt) const {
    return http_send(request(body, path, attempt)).value();
}

Fd Rig::connect() const {
    Fd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    socket("a").string().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::connect(fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    return fd;
}

std::string Rig::exchange(const std::string& bytes) const {
    const Fd client = connect();
    CHECK(send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
    shutdown(client.get(), SHUT_WR);
    return read_up_to(client.get(), 64 * mib);
}

HttpReply reply_using(std::int64_t output) {
    return {200,
            {{"content-type", "application/json"}},
            R"({"usage": {"input_tokens": 10, "output_tokens": )" + std::to_string(output) + "}}"};
}

} // namespace loops
