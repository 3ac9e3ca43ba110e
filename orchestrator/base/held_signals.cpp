#include "base/held_signals.h"

#include <algorithm>
#include <array>
#include <sys/signalfd.h>

namespace loops::inline base {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

} // namespace

HeldSignals::HeldSignals(std::initializer_list<int> others) {
    sigset_t held;
    sigemptyset(&held);
    const auto hold = [&](int signal) { sigaddset(&held, signal); };
    std::ranges::for_each(ending_signals, hold);
    std::ranges::for_each(others, hold);
    pthread_sigmask(SIG_BLOCK, &held, &earlier_);
    fd_ = Fd(signalfd(-1, &held, SFD_CLOEXEC));
}

HeldSignals::~HeldSignals() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

bool HeldSignals::must_end() {
    sigset_t waiting;
    sigpending(&waiting);
    return std::ranges::any_of(ending_signals,
                               [&](int signal) { return sigismember(&waiting, signal) == 1; });
}

bool HeldSignals::take(int signal) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    const timespec at_once{};
    return sigtimedwait(&wanted, nullptr, &at_once) == signal;
}

} // namespace loops::inline base
