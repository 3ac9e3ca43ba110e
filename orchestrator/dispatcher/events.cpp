#include "dispatcher/events.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>

namespace loops::dispatcher {
namespace {

std::atomic<int> signal_bell = -1;
std::atomic<bool> stop_signalled = false;

void on_stop_signal(int /*signal*/) {
    const int interrupted_errno = errno;
    stop_signalled = true;
    eventfd_write(signal_bell, 1);
    errno = interrupted_errno;
}

void handle_stop_signals(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    // A second signal ends the process at once, which is as safe as any crash.
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

} // namespace

Events::Events(const Home& home)
    : home_(home), bell_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      files_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
    if (!bell_) {
        throw system_failure("cannot make an eventfd");
    }
    signal_bell = bell_.get();
    stop_signalled = false;
    handle_stop_signals(on_stop_signal);
    (void)Fd(open(home.wake_file().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0660));
    watch_folders();
}

Events::~Events() { handle_stop_signals(SIG_DFL); }

void Events::wake() { eventfd_write(bell_.get(), 1); }

void Events::watch_folders() {
    constexpr std::uint32_t saved = IN_CLOSE_WRITE | IN_MOVED_TO;
    queue_watch_ =
        inotify_add_watch(files_.get(), home_.queue().c_str(), saved | IN_CREATE | IN_DELETE | IN_MOVED_FROM);
    rejected_watch_ =
        inotify_add_watch(files_.get(), (home_.queue() / "rejected").c_str(), IN_DELETE | IN_MOVED_FROM);
    wake_watch_ = inotify_add_watch(files_.get(), home_.wake_file().c_str(), IN_CLOSE_WRITE);
    for (const fs::path& folder : home_.settings_folders()) {
        inotify_add_watch(files_.get(), folder.c_str(), saved | IN_DELETE | IN_MOVED_FROM);
    }
}

Events::Seen Events::wait_until(SteadyTime time) {
    std::array<pollfd, 2> sources{{{bell_.get(), POLLIN, 0}, {files_.get(), POLLIN, 0}}};
    const Duration wait = std::clamp<Duration>(time - steady_time(), 0ms, 10s);
    if (poll(sources.data(), sources.size(), static_cast<int>(wait.count())) == 0) {
        watch_folders(); // One may have been made or replaced since.
    }
    eventfd_t rings = 0;
    eventfd_read(bell_.get(), &rings);

    Seen seen{.told_to_stop = stop_signalled};
    const std::string records = sources[1].revents != 0 ? read_up_to(files_.get(), 4 * mib) : "";
    for (std::size_t at = 0; at < records.size();) {
        inotify_event event{};
        std::memcpy(&event, &records[at], sizeof event);
        at += sizeof event + event.len;
        const bool overflowed = (event.mask & IN_Q_OVERFLOW) != 0;
        seen.queue_changed =
            seen.queue_changed || overflowed || one_of(event.wd, queue_watch_, rejected_watch_);
        seen.config_changed =
            seen.config_changed || !one_of(event.wd, queue_watch_, rejected_watch_, wake_watch_);
    }
    return seen;
}

} // namespace loops::dispatcher
