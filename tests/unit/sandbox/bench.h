#pragma once

#include "base/process.h"
#include "sandbox/images/image_build.h"
#include "sandbox/runtime.h"
#include "scratch.h"

#include <thread>

namespace loops::sandbox {

/// A busybox image with a hostile ENTRYPOINT and USER, a volume and a folder open to all. It is built on
/// first use and removed at exit. "" where no engine answers, or there is no static busybox.
const std::string& test_image();

void remove_image(const std::string& name);

/// Waits for something that is bound to happen.
bool eventually(const std::function<bool()>& holds);

/// One sandbox in a home of its own, whose path is long and full of odd characters.
struct Bench {
    explicit Bench(RuntimeKind kind);
    ~Bench();

    /// Writes the launch for a shell script.
    void prepare(const std::string& script);
    void start(const std::string& script);
    Observation wait();
    ExitRecord finish();
    ExitRecord run(const std::string& script);

    /// Waits until the script has made this file in its workspace.
    void await(const std::string& name) const;
    [[nodiscard]] std::string out() const { return read_tail(folder.stdout_log(), 64 * mib); }
    [[nodiscard]] std::string err() const { return read_tail(folder.stderr_log(), 64 * mib); }

    Scratch scratch;
    RuntimeKind kind;
    Home home;
    Folder folder;
    Sandbox sandbox;
    Launch launch;
    std::unique_ptr<Runtime> runtime;
};

/// Runs `test` on each of the runtimes that work here, and says which are left out.
void on_runtimes(const std::vector<RuntimeKind>& kinds, const std::function<void(Bench&)>& test);

inline void on_every_runtime(const std::function<void(Bench&)>& test) {
    on_runtimes({RuntimeKind::docker, RuntimeKind::local, RuntimeKind::host}, test);
}

/// Answers each HTTP request with what `answer` makes of its head and body.
class SocketServer {
public:
    SocketServer(const fs::path& path, std::function<std::string(const std::string&)> answer);
    /// On a free port of loopback.
    explicit SocketServer(std::function<std::string(const std::string&)> answer);

    /// "127.0.0.1:PORT".
    [[nodiscard]] std::string host() const;

private:
    void serve(std::function<std::string(const std::string&)> answer);

    Fd listener_;
    std::jthread thread_;
};

std::string http_answer(int status, const std::string& body, const std::string& header = "");

} // namespace loops::sandbox
