#include "guest/children.h"

#include "sandbox/processes.h"

#include <csignal>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loops::guest {
namespace {

/// Returns only if it fails, with `errno` set.
void become(Strings& argv, Strings variables, const fs::path& folder, const std::array<int, 3>& streams) {
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (int target = 0; const int source : streams) {
        dup2(source, target++);
    }
    // When memory runs out the guest should be the one left to tell of it.
    (void)write_all(Fd(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC)).get(), "500");
    std::vector<char*> pointers = c_array(variables);
    environ = pointers.data();
    if (chdir(folder.c_str()) == 0) {
        execvp(argv[0].c_str(), c_array(argv).data());
    }
}

void signal_descendants(int signal) {
    for (const pid_t pid : sandbox::descendants_of(getpid())) {
        kill(pid, signal);
    }
}

} // namespace

Children::Children() {
    sigset_t taken;
    sigemptyset(&taken);
    for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) {
        sigaddset(&taken, signal);
    }
    sigprocmask(SIG_BLOCK, &taken, nullptr);
    signals_ = Fd(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!signals_ || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) {
        throw system_failure("cannot watch over child processes");
    }
}

void Children::start(Strings argv, const Environment& env, const fs::path& folder,
                     const std::array<int, 3>& streams) {
    if (argv.empty()) {
        throw Error("there is no command to run");
    }
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
        throw system_failure("cannot make a pipe");
    }
    const Fd complaints(ends[0]);
    Fd complain(ends[1]);
    exit_code_.reset();
    child_ = fork();
    if (child_ < 0) {
        throw system_failure("cannot run " + argv[0]);
    }
    if (child_ == 0) {
        become(argv, assignments(env), folder, streams);
        (void)write_all(complain.get(), system_failure("cannot run " + argv[0]).message());
        _exit(127);
    }
    complain = Fd();
    if (const std::string complaint = read_up_to(complaints.get(), 4 * kib); !complaint.empty()) {
        throw Error(complaint);
    }
}

void Children::start_aside(Strings argv, const Environment& env, const fs::path& folder, int stream) {
    if (fork() == 0) {
        become(argv, assignments(env), folder, {stream, stream, stream});
        _exit(127);
    }
}

bool Children::attend() {
    int status = 0;
    pid_t ended = 0;
    signalfd_siginfo signal{};
    while (read(signals_.get(), &signal, sizeof signal) > 0) {
        told_to_stop_ = told_to_stop_ || signal.ssi_signo != SIGCHLD;
    }
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == child_ && !exit_code_) {
            exit_code_ = exit_code_of(status);
        }
    }
    return ended == 0;
}

void Children::end_all(Duration patience, const std::function<void()>& pause) {
    if (!attend()) {
        return;
    }
    signal_descendants(SIGTERM);
    const auto kill_at = std::chrono::steady_clock::now() + patience;
    // A process stuck in the kernel must not keep the end from being recorded.
    for (const auto give_up_at = kill_at + 2s; attend() && std::chrono::steady_clock::now() < give_up_at;) {
        if (std::chrono::steady_clock::now() >= kill_at) {
            signal_descendants(SIGKILL);
        }
        pause();
    }
}

} // namespace loops::guest
