#include "attempts/shell/relay.h"

#include "base/text.h"
#include "sandbox/visits.h"

#include <array>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

namespace loops::attempts {
namespace {

using sandbox::shell_input, sandbox::shell_output;

/// What is waiting, or "" at the end.
std::string read_once(int fd) {
    std::string bytes(16 * kib, '\0');
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(0, read(fd, bytes.data(), bytes.size()))));
    return bytes;
}

} // namespace

struct ShellRelay::Modes : termios {};

ShellRelay::ShellRelay(fs::path folder, Console console) : console_(console), folder_(std::move(folder)) {
    for (const char* name : {shell_input, shell_output}) {
        // The sandbox may run as another user. state/ keeps everyone else out.
        if (mkfifo((folder_ / name).c_str(), 0600) != 0 || chmod((folder_ / name).c_str(), 0666) != 0) {
            throw system_failure("cannot make a pipe in " + folder_.string());
        }
    }
    from_shell_ = Fd(open((folder_ / shell_output).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

ShellScript ShellRelay::script(const fs::path& folder, const fs::path& guest) const {
    const auto word = [](const fs::path& path) { return shell_word(path.string()); };
    winsize size{};
    const std::string terminal = ioctl(console_.input, TIOCGWINSZ, &size) == 0
                                     ? fmt::format("{} terminal {} {}", word(guest), size.ws_row, size.ws_col)
                                     : "";
    return {
        fmt::format("exec >{} 2>&1", word(folder / shell_output)),
        fmt::format(R"sh({} "$(command -v bash || echo sh)" <{})sh", terminal, word(folder / shell_input))};
}

ShellRelay::~ShellRelay() {
    if (modes_) {
        tcsetattr(console_.input, TCSADRAIN, modes_.get());
    }
}

/// The pipe opens only once the shell reads it. Until then Ctrl-C stays the caller's own.
void ShellRelay::connect() {
    to_shell_ = Fd(open((folder_ / shell_input).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    connected_ = static_cast<bool>(to_shell_);
    if (Modes modes{}; connected_ && tcgetattr(console_.input, &modes) == 0) {
        modes_ = std::make_unique<Modes>(modes);
        cfmakeraw(&modes);
        tcsetattr(console_.input, TCSADRAIN, &modes);
    }
}

/// The pipe wakes a poll with nothing to read only once a writer has come and gone.
void ShellRelay::give_output() {
    const std::string bytes = read_up_to(from_shell_.get(), mib);
    if (bytes.empty()) {
        from_shell_ = Fd();
    }
    write_all(console_.output, bytes).value();
}

void ShellRelay::take_input() {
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

void ShellRelay::relay(Duration period) {
    const auto until = std::chrono::steady_clock::now() + period;
    do {
        const pollfd input = unsent_.empty() ? pollfd{to_shell_ ? console_.input : -1, POLLIN, 0}
                                             : pollfd{to_shell_.get(), POLLOUT, 0};
        std::array waits{pollfd{from_shell_.get(), POLLIN, 0}, input};
        poll(waits.data(), waits.size(), 20);
        if (waits[0].revents != 0) {
            give_output();
        } else if (!connected_) {
            connect();
        }
        if (waits[1].revents != 0) {
            take_input();
        }
    } while (std::chrono::steady_clock::now() < until);
}

} // namespace loops::attempts
