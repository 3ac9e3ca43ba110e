#include "base/process.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loops::inline base {
namespace {

struct Pipe {
    Fd reader;
    Fd writer;
};

Pipe output_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw system_failure("cannot make a pipe");
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {Fd(ends[0]), Fd(ends[1])};
}

pid_t spawn_session(const Command& command, const std::array<int, 3>& streams) {
    Environment env = command.env;
    env.merge(own_environment());
    Strings variables = assignments(env);
    Strings argv = command.argv;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; const int source : streams) {
        posix_spawn_file_actions_adddup2(&actions, source, target++);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    if (!command.folder.empty()) {
        posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv.at(0).c_str(), &actions, &attributes, c_array(argv).data(),
                                   c_array(variables).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        errno = error;
        throw system_failure("cannot run " + argv[0]);
    }
    return child;
}

void drain(pollfd& stream, std::string& text, Bytes limit) {
    if (stream.fd < 0) {
        return;
    }
    const std::string chunk = read_up_to(stream.fd, 1 * mib);
    text += chunk;
    text.erase(0, text.size() - std::min<Bytes>(text.size(), limit));
    if (chunk.empty() && (stream.revents & POLLHUP) != 0) {
        stream.fd = -1;
    }
}

Finished run_to_end(const Command& command) {
    Pipe out = output_pipe();
    Pipe err = output_pipe();
    const pid_t child =
        spawn_session(command, {memory_file(command.input).get(), out.writer.get(), err.writer.get()});
    out.writer = Fd();
    err.writer = Fd();

    Finished finished;
    std::array<pollfd, 2> streams{{{out.reader.get(), POLLIN, 0}, {err.reader.get(), POLLIN, 0}}};
    auto deadline = std::chrono::steady_clock::now() + command.timeout;
    int status = 0;
    for (bool ended = false; !ended;) {
        poll(streams.data(), streams.size(), streams[0].fd < 0 && streams[1].fd < 0 ? 1 : 100);
        ended = waitpid(child, &status, WNOHANG) != 0;
        drain(streams[0], finished.out, command.output_limit);
        if (command.on_output && !finished.out.empty()) {
            command.on_output(std::exchange(finished.out, {}));
        }
        drain(streams[1], finished.err, command.output_limit);
        const auto now = std::chrono::steady_clock::now();
        if (finished.timed_out && (ended || now >= deadline)) {
            kill(-child, SIGKILL);
        } else if (!ended && !finished.timed_out && (now >= deadline || command.stop.stop_requested())) {
            // SIGTERM comes first, so that git can remove its lock files.
            kill(-child, SIGTERM);
            finished.timed_out = true;
            deadline = now + 1s;
        }
    }
    finished.exit_code = exit_code_of(status);
    return finished;
}

} // namespace

Environment own_environment() {
    Environment env;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (const auto equals = text.find('='); equals != std::string_view::npos) {
            env.emplace(text.substr(0, equals), text.substr(equals + 1));
        }
    }
    for (const char* name : {"NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID"}) {
        env.erase(name);
    }
    return env;
}

Result<Finished> run_command(const Command& command) {
    return guarded([&] { return run_to_end(command); });
}

std::vector<char*> c_array(Strings& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

Strings assignments(const Environment& env) {
    Strings lines;
    for (const auto& [name, value] : env) {
        lines.emplace_back(name).append("=").append(value);
    }
    return lines;
}

int exit_code_of(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

} // namespace loops::inline base
