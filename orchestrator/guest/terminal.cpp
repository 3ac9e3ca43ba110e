#include "guest/verbs.h"

#include "base/process.h"

#include <array>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

namespace loops::guest {
namespace {

/// False once `from` has ended.
bool read_into(std::string& bytes, int from) {
    std::array<char, 4 * kib> buffer{};
    const ssize_t count = read(from, buffer.data(), buffer.size());
    bytes.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(0, count)));
    return count > 0 || (count < 0 && errno == EAGAIN);
}

} // namespace

int run_on_terminal(const Strings& words) {
    const auto number = [&](std::size_t at) { return static_cast<std::uint16_t>(std::stoul(words.at(at))); };
    const winsize size{.ws_row = number(0), .ws_col = number(1)};
    Strings program(words.begin() + 2, words.end());
    int terminal = -1;
    const pid_t child = forkpty(&terminal, nullptr, nullptr, &size);
    if (child < 0) {
        throw system_failure("cannot make a terminal");
    }
    if (child == 0) {
        execvp(program[0].c_str(), c_array(program).data());
        _exit(127);
    }
    // A long paste must not block while the program waits for its echo to be read.
    fcntl(terminal, F_SETFL, O_NONBLOCK);
    std::string typed;
    int status = 0;
    for (bool ended = false; !ended;) {
        // What the program left in the background may keep the terminal open.
        ended = waitpid(child, &status, WNOHANG) != 0;
        std::array waits{pollfd{terminal, POLLIN, 0}, pollfd{STDIN_FILENO, POLLIN, 0}};
        poll(waits.data(), waits.size(), 50);
        if (waits[1].revents != 0 && !read_into(typed, STDIN_FILENO)) {
            break;
        }
        typed.erase(
            0, static_cast<std::size_t>(std::max<ssize_t>(0, write(terminal, typed.data(), typed.size()))));
        std::string shown;
        read_into(shown, terminal);
        write_all(STDOUT_FILENO, shown).value();
        ended = ended && shown.empty();
    }
    return exit_code_of(status);
}

} // namespace loops::guest
