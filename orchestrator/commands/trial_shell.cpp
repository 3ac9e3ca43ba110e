#include "commands/trial_shell.h"

#include "sandbox/guest_side.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

namespace loops::commands {
namespace {

constexpr const char* shell_input = "shell.in";
constexpr const char* shell_output = "shell.out";

Strings shell_command(const sandbox::Places& places, const Console& console) {
    const auto word = [](const fs::path& path) { return shell_word(path.string()); };
    winsize size{};
    const std::string terminal =
        ioctl(console.input, TIOCGWINSZ, &size) == 0
            ? fmt::format("{} terminal {} {}", word(places.guest), size.ws_row, size.ws_col)
            : "";
    return {"sh", "-c",
            fmt::format(
                R"(exec >{} 2>&1; )"
                R"(test -z "$LOOPS_SETUP_FAILED" && : >{} || )"
                R"({{ tail -n 40 "$LOOPS_SETUP_LOG"; echo "setup exited with code $LOOPS_SETUP_FAILED"; }}; )"
                R"sh(exec {} "$(command -v bash || echo sh)" <{})sh",
                word(places.control / shell_output), word(places.out / past_setup_mark), terminal,
                word(places.control / shell_input))};
}

/// What is waiting, or "" at the end.
std::string read_once(int fd) {
    std::string bytes(16 * kib, '\0');
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(0, read(fd, bytes.data(), bytes.size()))));
    return bytes;
}

} // namespace

struct TrialShell::Modes : termios {};

TrialShell::TrialShell(const sandbox::Folder& folder, Console console)
    : console_(console), control_(folder.control()) {
    sandbox::Launch launch = sandbox::read_launch(control_);
    launch.command = shell_command(launch.places, console);
    launch.setup_failure = sandbox::SetupFailure::is_told_to_the_agent;
    launch.env.emplace("TERM", "xterm");
    sandbox::write_launch(folder, launch);
    for (const char* name : {shell_input, shell_output}) {
        if (mkfifo((control_ / name).c_str(), 0660) != 0) {
            throw system_failure("cannot make a pipe in " + control_.string());
        }
    }
    // Open for writing too, so that it does not read as ended before the shell has begun.
    from_shell_ = Fd(open((control_ / shell_output).c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

TrialShell::~TrialShell() {
    if (modes_) {
        tcsetattr(console_.input, TCSADRAIN, modes_.get());
    }
}

/// The pipe opens only once the shell reads it. Until then Ctrl-C stays the trial's own.
void TrialShell::connect() {
    to_shell_ = Fd(open((control_ / shell_input).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    connected_ = static_cast<bool>(to_shell_);
    if (Modes modes{}; connected_ && tcgetattr(console_.input, &modes) == 0) {
        modes_ = std::make_unique<Modes>(modes);
        cfmakeraw(&modes);
        tcsetattr(console_.input, TCSADRAIN, &modes);
    }
}

void TrialShell::take_input() {
    if (unsent_.empty()) {
        unsent_ = read_once(console_.input);
    }
    const ssize_t sent = write(to_shell_.get(), unsent_.data(), unsent_.size());
    if (sent > 0) {
        unsent_.erase(0, static_cast<std::size_t>(sent));
    } else if (sent == 0 || errno != EAGAIN) {
        to_shell_ = Fd();
    }
}

void TrialShell::relay(Duration period) {
    const auto until = std::chrono::steady_clock::now() + period;
    while (std::chrono::steady_clock::now() < until) {
        const pollfd input = unsent_.empty() ? pollfd{to_shell_ ? console_.input : -1, POLLIN, 0}
                                             : pollfd{to_shell_.get(), POLLOUT, 0};
        std::array waits{pollfd{from_shell_.get(), POLLIN, 0}, input};
        poll(waits.data(), waits.size(), 20);
        if (waits[0].revents != 0) {
            write_all(console_.output, read_up_to(from_shell_.get(), mib)).value();
        } else if (!connected_) {
            connect();
        }
        if (waits[1].revents != 0) {
            take_input();
        }
    }
}

} // namespace loops::commands
