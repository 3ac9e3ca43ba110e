#include "cli/pager.h"

#include "base/process.h"
#include "cli/terminal.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace loops::cli {

Pager::Pager() {
    out(); // It decides on colour while stdout is still the terminal.
    Environment env = own_environment();
    env.emplace("PAGER", "command -v less >/dev/null && exec less; exec cat");
    const std::string command = env.emplace("LOOPS_PAGER", env["PAGER"]).first->second;
    if (isatty(STDOUT_FILENO) == 0 || trim(command).empty()) {
        return;
    }
    // With these, less keeps the colours, and leaves at once if the text fits the screen.
    // NOLINTNEXTLINE(bugprone-command-processor): the command is the user's own.
    pipe_ = popen(("export LESS=\"${LESS-FRX}\"; " + command).c_str(), "we");
    if (pipe_ != nullptr) {
        terminal_ = Fd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
        dup2(fileno(pipe_), STDOUT_FILENO);
    }
}

Pager::~Pager() {
    if (pipe_ != nullptr) {
        dup2(terminal_.get(), STDOUT_FILENO);
        (void)std::signal(SIGINT, SIG_IGN); // Ctrl-C is the pager's now, and must not leave it behind.
        pclose(pipe_);
    }
}

} // namespace loops::cli
