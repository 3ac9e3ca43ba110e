#include "dispatcher/daemon.h"

#include "base/log.h"
#include "dispatcher/dispatcher.h"
#include "dispatcher/events.h"
#include "dispatcher/live_config.h"
#include "dispatcher/live_world.h"
#include "dispatcher/retention.h"
#include "follow/follower.h"
#include "formats/schema.h"
#include "notify/notifier.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <future>
#include <malloc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

namespace loops::dispatcher {
namespace {

constexpr Duration heartbeat_interval = 5s;

/// A lock on the open file, unlike `flock`, can be asked about without being taken.
bool lock_call(const Fd& file, int operation, struct flock& lock) {
    lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(file.get(), operation, &lock) == 0;
}

/// `sd_notify` blocks while the socket is full, so it gets a thread. Reports are dropped until it returns.
void tell_systemd(const char* state) {
    static std::future<int> told;
    if (std::getenv("NOTIFY_SOCKET") != nullptr &&
        (!told.valid() || told.wait_for(0s) == std::future_status::ready)) {
        std::packaged_task<int()> task([state] { return sd_notify(0, state); });
        told = task.get_future();
        (void)guarded([&] { std::thread(std::move(task)).detach(); });
        told.wait_for(250ms);
    }
}

void log_history(board::Board& board, std::int64_t& logged) {
    for (const HistoryEntry& entry : board.history_after(logged, -1)) {
        log_info(fmt::format("{} {}: {}{}", entry.task.empty() ? "job" : "task",
                             card_id(entry.job, entry.task), entry.to,
                             entry.reason.empty() ? "" : " (" + one_line(entry.reason) + ")"));
        logged = entry.serial;
    }
}

std::vector<board::Notice> notices_of(const std::vector<intake::UnusedFile>& files) {
    std::vector<board::Notice> notices;
    notices.reserve(files.size());
    for (const intake::UnusedFile& file : files) {
        notices.push_back(
            {.kind = file.is_rejected ? board::NoticeKind::rejected : board::NoticeKind::passed_over,
             .title = file.path + " made no job",
             .why = file.why,
             .at = file.since});
    }
    return notices;
}

Served dispatch(const Home& home, const Fd& lock, const ServeOptions& options) {
    Events events(home);
    LiveConfig config(home);
    LiveWorld world(home, config.current(), [&events] { events.wake(); });
    Dispatcher dispatcher(home, config.current(), world);
    notify::Notifier notifier(home, config.current());
    std::jthread retention = start_retention(home, config.current());
    const auto start_follower = [&] {
        return follow::start_follower(home, config.current(), [&events] { events.wake(); });
    };
    std::jthread follower = start_follower();
    std::int64_t logged = dispatcher.board().latest_history_serial();
    const auto post_news = [&] {
        return notifier.post_news(dispatcher.board(), {config.fault(), notices_of(dispatcher.unused_files())},
                                  wall_time());
    };
    SteadyTime next_reload = steady_time() + config.current()->settings.poll_interval;
    log_info("serving " + home.root.string());
    options.configured(*config.current());
    for (bool is_ready = false;;) {
        const auto next = guarded([&] {
            const SteadyTime wake_at = dispatcher.step();
            log_history(dispatcher.board(), logged);
            const bool page_is_stale = post_news();
            futimens(lock.get(), nullptr); // The heartbeat.
            return std::min(wake_at, steady_time() + (page_is_stale ? 0s : heartbeat_interval));
        });
        if (!next) {
            log_warning(next.error().message());
        }
        // The daemon reports even after a step that failed, because a restart would not mend a full disk.
        tell_systemd(std::exchange(is_ready, true) ? "WATCHDOG=1" : "READY=1");
        if (options.finished && options.finished()) {
            // A command may have ended the job since the step.
            (void)guarded(post_news);
            notifier.flush(steady_time() + 10s);
            return Served::finished;
        }
        const Events::Seen seen = events.wait_until(next ? std::min(*next, next_reload) : steady_time() + 3s);
        if (seen.told_to_stop) {
            log_info("stopping; live sandboxes go on, and the next daemon adopts them");
            tell_systemd("STOPPING=1");
            notifier.flush(steady_time() + 2s);
            return Served::interrupted;
        }
        if (seen.queue_changed) {
            dispatcher.queue_changed();
        }
        if (seen.config_changed || steady_time() >= next_reload) {
            if (config.reload()) {
                world.reconfigure(config.current());
                dispatcher.reconfigure(config.current());
                notifier.reconfigure(config.current());
                options.configured(*config.current());
                retention = start_retention(home, config.current());
                follower = {}; // Two at once could post the same reply.
                follower = start_follower();
            }
            next_reload = steady_time() + config.current()->settings.poll_interval;
        }
    }
}

} // namespace

bool daemon_is_running(const Home& home) {
    const Fd file(open(home.daemon_lock().c_str(), O_RDONLY | O_CLOEXEC));
    struct flock lock{};
    return lock_call(file, F_OFD_GETLK, lock) && lock.l_type != F_UNLCK;
}

Served serve(const Home& home, const ServeOptions& options) {
    home.make_folders();
    const Fd file(open(home.daemon_lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0660));
    if (!file) {
        throw system_failure("cannot open " + home.daemon_lock().string());
    }
    if (struct flock lock{}; !lock_call(file, F_OFD_SETLK, lock)) {
        return Served::already_running;
    }
    // An upgrade restarts the daemon, so this keeps them current. Only editors need them.
    if (const auto written = guarded([&] { formats::write_schemas(home); }); !written) {
        log_warning("the schemas for editors may be outdated: " + written.error().message());
    }
    // An arena for each short-lived worker would only make the daemon's memory grow.
    mallopt(M_ARENA_MAX, 2);
    // Left to itself, the allocator raises these after the first large file, and then keeps such memory.
    mallopt(M_MMAP_THRESHOLD, 2 * mib);
    mallopt(M_TRIM_THRESHOLD, 2 * mib);
    // Each connection takes four or five descriptors, so a few busy sandboxes would use up the usual 1,024.
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = std::min(std::max<rlim_t>(files.rlim_cur, 8192), files.rlim_max);
        setrlimit(RLIMIT_NOFILE, &files);
    }
    return dispatch(home, file, options);
}

} // namespace loops::dispatcher
