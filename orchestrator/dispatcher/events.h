#pragma once

#include "model/home.h"

namespace loops::dispatcher {

/// What wakes the daemon: its own threads, commands, files, SIGINT and SIGTERM. One to a process.
class Events {
public:
    struct Seen {
        bool queue_changed = false;
        bool config_changed = false;
        bool told_to_stop = false;
    };

    explicit Events(const Home& home);
    Events(const Events&) = delete;
    Events& operator=(const Events&) = delete;
    ~Events();

    /// From any thread.
    void wake();

    Seen wait_until(SteadyTime time);

private:
    void watch_folders();

    const Home& home_;
    Fd bell_;
    Fd files_; // If the system has no inotify to spare, the sweep alone does the work.
    int queue_watch_ = -1;
    int rejected_watch_ = -1;
    int wake_watch_ = -1;
};

} // namespace loops::dispatcher
