#include "tui/top.h"

#include "attempts/shell/shell.h"
#include "base/held_signals.h"
#include "tui/actions.h"
#include "tui/draw.h"
#include "tui/feed.h"
#include "tui/input.h"
#include "tui/terminal.h"

#include <csignal>
#include <poll.h>
#include <unistd.h>

namespace loops::tui {
namespace {

using Monotonic = std::chrono::steady_clock;

/// Between two readings of a busy home, the screen rests this long plus `rest_factor` times the last one.
constexpr Duration least_rest = 50ms;
constexpr int rest_factor = 5;
/// A dying daemon's lock is released a moment after its file is seen to close.
constexpr Duration second_look = 1s;
/// The budget day turns with no file changing.
constexpr Duration longest_sleep = 60s;

/// Raises SIGTSTP. SIGSTOP would also stop the process where no shell can resume it, as under `ssh -t`.
void suspend() {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    (void)std::signal(SIGTSTP, SIG_DFL);
    (void)raise(SIGTSTP);
    pthread_sigmask(SIG_UNBLOCK, &stop, nullptr);
    pthread_sigmask(SIG_BLOCK, &stop, nullptr);
}

class Session {
public:
    Session(const Home& home, Theme theme) : feed_(home) { state_.theme = theme; }

    void run() {
        while (!done_) {
            state_.size = terminal_.measure();
            catch_up();
            terminal_.paint(draw(state_, feed_.snapshot()), state_.theme);
            wait();
            take_keys();
        }
    }

private:
    [[nodiscard]] bool is_behind() const { return changed_.board || changed_.settings || changed_.log; }

    void catch_up() {
        const auto began = Monotonic::now();
        const bool due = is_behind() && began >= rested_;
        feed_.update(state_, due ? std::exchange(changed_, {}) : Changed{});
        if (due) {
            const auto ended = Monotonic::now();
            rested_ = ended + least_rest + (rest_factor * (ended - began));
            look_again_ = true;
        }
    }

    void wait() {
        const Duration rest = std::chrono::ceil<Duration>(rested_ - Monotonic::now());
        const Duration sleep = look_again_ ? second_look : longest_sleep;
        // The watcher is left out while a reading is due anyway, so that a busy home does not spin this loop.
        std::array waits{pollfd{STDIN_FILENO, POLLIN, 0}, pollfd{signals_.fd(), POLLIN, 0},
                         pollfd{is_behind() ? -1 : feed_.watcher().fd(), POLLIN, 0}};
        const Duration patience = is_behind() ? std::max<Duration>(rest, 0ms) : sleep;
        if (poll(waits.data(), waits.size(), static_cast<int>(patience.count())) == 0 && !is_behind()) {
            changed_.board = !std::exchange(look_again_, false);
            feed_.check_daemon();
        }
        feed_.watcher().take(changed_);
        done_ = HeldSignals::must_end() || (waits[0].revents & (POLLHUP | POLLERR | POLLNVAL)) != 0;
        if (HeldSignals::take(SIGTSTP)) {
            terminal_.lend(suspend);
        }
        HeldSignals::take(SIGWINCH);
    }

    void take_keys() {
        while (const auto pressed = done_ ? std::nullopt : terminal_.next_key()) {
            const auto action = press(state_, feed_.snapshot(), *pressed);
            if (action) {
                act(*action);
            }
            // Keys that were typed ahead must meet the screen that they would have met one by one.
            if (!state_.prompt) {
                feed_.update(state_, {.board = action.has_value()});
            }
        }
    }

    void act(const Request& action) {
        if (action.verb == Verb::quit) {
            done_ = true;
        } else if (action.verb != Verb::shell) {
            perform(action, feed_.store(), state_);
        } else if (const auto attempt =
                       guarded([&] { return attempts::running_attempt(feed_.store(), action.card.id()); })) {
            terminal_.lend([&] {
                (void)write_all(STDOUT_FILENO, "A shell in " + action.card.id() + ". `exit` comes back.\n");
                if (const auto ended =
                        guarded([&] { return attempts::open_shell(feed_.store().home(), *attempt, {}); });
                    !ended) {
                    refuse(state_, action, ended.error().message());
                }
            });
        } else {
            refuse(state_, action, attempt.error().message());
        }
    }

    Feed feed_;
    HeldSignals signals_{SIGWINCH, SIGTSTP}; // Outlives the terminal.
    Terminal terminal_;
    State state_;
    Changed changed_{.board = true};
    Monotonic::time_point rested_;
    bool look_again_ = false;
    bool done_ = false;
};

} // namespace

void run_top(const Home& home, Theme theme) { Session(home, theme).run(); }

} // namespace loops::tui
