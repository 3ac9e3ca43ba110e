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

TestServer::TestServer() : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    REQUIRE(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    listen(listener_.get(), SOMAXCONN);
    authority_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    answer(reply_using(50));
    acceptor_ = std::jthread([this] {
        std::vector<std::jthread> threads;
        while (halt_.wait(listener_.get(), POLLIN, 10min)) {
            threads.emplace_back(
                &TestServer::serve, this,
                Fd(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)));
        }
    });
}

TestServer::~TestServer() { halt_.signal(); }

void TestServer::serve(Fd fd) {
    gateway::Connection client(gateway::Socket(std::move(fd), halt_));
    while (const auto head = client.next_request()) {
        const SeenRequest request{*head, client.read_body(64 * mib).value()};
        std::unique_lock lock(mutex_);
        seen_.push_back(request);
        const Script script = script_;
        lock.unlock();
        script(request, client);
    }
}

void TestServer::script(Script script) {
    const std::scoped_lock lock(mutex_);
    script_ = std::move(script);
}

void TestServer::answer(const HttpReply& reply) {
    script([reply](const SeenRequest&, gateway::Connection& client) { client.reply(reply); });
}

void TestServer::go_down() {
    halt_.signal();
    acceptor_.join();
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    listener_ = Fd(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    REQUIRE(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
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

gateway::Socket Rig::connect() const {
    Fd fd(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    socket("a").string().copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::connect(fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    return {std::move(fd), halt};
}

std::string Rig::exchange(const std::string& bytes) const {
    const gateway::Socket client = connect();
    CHECK(client.send(bytes));
    shutdown(client.fd(), SHUT_WR);
    std::string reply;
    while (client.receive(reply, 60s)) {
    }
    return reply;
}

HttpReply reply_using(std::int64_t output) {
    return {200,
            {{"content-type", "application/json"}},
            R"({"usage": {"input_tokens": 10, "output_tokens": )" + std::to_string(output) + "}}"};
}

} // namespace loops
