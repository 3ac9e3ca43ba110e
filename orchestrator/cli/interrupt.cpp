#include "cli/interrupt.h"

#include "base/clock.h"

#include <atomic>
#include <csignal>

namespace loops::cli {
namespace {

std::atomic<bool> is_interrupted = false;

} // namespace

std::jthread watch_for_interrupt(const std::stop_source& work) {
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { is_interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        sigaction(signal, &action, nullptr);
    }
    return std::jthread([work = work](const std::stop_token& over) mutable {
        while (!over.stop_requested() && !is_interrupted) {
            std::this_thread::sleep_for(20ms);
        }
        work.request_stop();
    });
}

} // namespace loops::cli
