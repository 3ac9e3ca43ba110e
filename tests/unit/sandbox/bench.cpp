#include "sandbox/bench.h"

#include "sandbox/docker/engine.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <poll.h>
#include <set>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace loops::sandbox {
namespace {

struct TestImage {
    std::string name;

    TestImage() {
        const Scratch scratch;
        const Home home{scratch.path};
        const auto linking = run_command({.argv = {"ldd", "/bin/busybox"}});
        if (!fs::exists("/bin/busybox") || !linking || linking->succeeded() ||
            !guarded([&] { make_runtime(RuntimeKind::docker, home, {})->probe(); })) {
            return;
        }
        const std::string id = "test-" + random_id();
        const fs::path bin = home.images() / id / "root/bin";
        fs::create_directories(bin);
        fs::copy_file("/bin/busybox", bin / "busybox");
        for (const std::string& applet :
             split(run_command({.argv = {"/bin/busybox", "--list"}})->out, '\n')) {
            if (!one_of(applet, "", "busybox")) {
                fs::create_symlink("busybox", bin / applet);
            }
        }
        write_file(
            home.images() / id / "Dockerfile",
            fmt::format("FROM scratch\nLABEL test={}\nCOPY root /\nRUN mkdir -m 777 /open\nVOLUME /data\n"
                        "ENV PATH=/image/bin:/bin FROM_IMAGE=kept\nUSER nobody\nENTRYPOINT [\"false\"]\n",
                        id));
        build_images(home, {}, {.images = {"agent-loops/" + id}, .say = [](std::string_view) {}});
        name = "agent-loops/" + id;
    }

    ~TestImage() {
        if (!name.empty()) {
            (void)guarded([&] { remove_image(name); });
        }
    }
};

} // namespace

const std::string& test_image() {
    static const TestImage image;
    return image.name;
}

void remove_image(const std::string& name) {
    Engine("").send({.method = "DELETE", .url = "/images/" + name});
}

bool eventually(const std::function<bool()>& holds) {
    for (int round = 0; round < 12'000; ++round) {
        if (holds()) {
            return true;
        }
        std::this_thread::sleep_for(10ms);
    }
    return false;
}

Bench::Bench(RuntimeKind kind)
    : kind(kind), home{scratch.path / ("a home: it's, " + std::string(90, 'x'))},
      folder{home.attempts() / "try1"}, sandbox{.attempt = "try1", .task = "task1", .folder = folder},
      runtime(make_runtime(kind, home, {})) {
    home.make_folders();
    if (kind == RuntimeKind::docker) {
        sandbox.limits.image = test_image();
    }
}

Bench::~Bench() {
    (void)guarded([&] { runtime->remove(sandbox.attempt); });
}

void Bench::prepare(const std::string& script) {
    if (launch.command.empty()) {
        launch.command = {"sh", "-c", script};
    }
    launch.limits = sandbox.limits;
    launch.places = runtime->places(sandbox);
    write_launch(folder, launch);
}

void Bench::start(const std::string& script) {
    prepare(script);
    runtime->start(sandbox, {}).value();
}

Observation Bench::wait() {
    REQUIRE(eventually([&] { return runtime->observe(sandbox).presence == Presence::ended; }));
    return runtime->observe(sandbox);
}

ExitRecord Bench::finish() {
    wait();
    const auto record = read_exit_record(folder);
    REQUIRE(record);
    return *record;
}

ExitRecord Bench::run(const std::string& script) {
    start(script);
    return finish();
}

void Bench::await(const std::string& name) const {
    REQUIRE(eventually([&] { return fs::exists(folder.workspace() / name); }));
}

void on_runtimes(const std::vector<RuntimeKind>& kinds, const std::function<void(Bench&)>& test) {
    static std::set<RuntimeKind> left_out;
    for (const RuntimeKind kind : kinds) {
        const std::string name(name_of(kind));
        CAPTURE(name);
        Bench bench(kind);
        if (kind == RuntimeKind::host ||
            (guarded([&] { bench.runtime->probe(); }) && !bench.sandbox.limits.image.empty())) {
            test(bench);
        } else if (left_out.insert(kind).second) {
            MESSAGE("Left out, because it cannot run here: the runtime ", name);
        }
    }
}

SocketServer::SocketServer(const fs::path& path, std::function<std::string(const std::string&)> answer)
    : listener_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    fs::remove(path);
    const Fd folder(open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
    sockaddr_un address{.sun_family = AF_UNIX};
    fmt::format("/proc/self/fd/{}/{}", folder.get(), path.filename().string()).copy(address.sun_path, 100);
    REQUIRE(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    chmod(path.c_str(), 0666);
    serve(std::move(answer));
}

SocketServer::SocketServer(std::function<std::string(const std::string&)> answer)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    REQUIRE(bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    serve(std::move(answer));
}

std::string SocketServer::host() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return fmt::format("127.0.0.1:{}", ntohs(address.sin_port));
}

void SocketServer::serve(std::function<std::string(const std::string&)> answer) {
    listen(listener_.get(), SOMAXCONN);
    thread_ =
        std::jthread([listener = listener_.get(), answer = std::move(answer)](const std::stop_token& stop) {
            for (pollfd wait{listener, POLLIN, 0}; !stop.stop_requested();) {
                if (poll(&wait, 1, 10) <= 0) {
                    continue;
                }
                const Fd client(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC));
                std::string head;
                for (std::string byte;
                     !head.ends_with("\r\n\r\n") && !(byte = read_up_to(client.get(), 1)).empty();) {
                    head += byte;
                }
                if (const auto length = lower(head).find("content-length:"); length != std::string::npos) {
                    head += read_up_to(client.get(), std::stoul(head.substr(length + 15)));
                }
                const std::string reply = answer(head);
                send(client.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
            }
        });
}

std::string http_answer(int status, const std::string& body, const std::string& header) {
    return fmt::format(
        "HTTP/1.1 {} X\r\n{}Api-Version: 1.52\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", status,
        header.empty() ? "" : header + "\r\n", body.size(), body);
}

} // namespace loops::sandbox
