#include "cli/typed_line.h"

#include "cli/terminal.h"

#include <array>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

namespace loops::cli {
namespace {

/// Gives the terminal its modes back, however the question ends.
class TerminalModes {
public:
    TerminalModes() { tcgetattr(STDIN_FILENO, &before_); }
    TerminalModes(const TerminalModes&) = delete;
    TerminalModes& operator=(const TerminalModes&) = delete;
    ~TerminalModes() { tcsetattr(STDIN_FILENO, TCSANOW, &before_); }

    void set(Echo echo) const {
        if (echo == Echo::off) {
            termios silent = before_;
            silent.c_lflag &= ~static_cast<tcflag_t>(ECHO | ECHONL);
            tcsetattr(STDIN_FILENO, TCSANOW, &silent);
        }
    }

private:
    termios before_{};
};

} // namespace

bool is_on_terminal() { return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0; }

std::optional<std::string> typed_line(const std::string& prompt, Echo echo, const std::stop_token& stop) {
    const TerminalModes modes;
    modes.set(echo);
    out().write(prompt);
    std::string line;
    while (!line.ends_with('\n')) {
        for (pollfd typed{STDIN_FILENO, POLLIN, 0}; !stop.stop_requested() && poll(&typed, 1, 50) <= 0;) {
            modes.set(echo); // After Ctrl-Z, the shell has turned the echo on again.
        }
        std::array<char, 4096> part{};
        const ssize_t size = stop.stop_requested() ? 0 : read(STDIN_FILENO, part.data(), part.size());
        if (size <= 0) {
            out().line();
            return std::nullopt;
        }
        line.append(part.data(), static_cast<std::size_t>(size));
    }
    if (echo == Echo::off) {
        out().line();
    }
    line.pop_back();
    return line;
}

void drop_typed_ahead() { tcflush(STDIN_FILENO, TCIFLUSH); }

} // namespace loops::cli
