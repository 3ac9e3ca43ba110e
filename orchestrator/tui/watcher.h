#pragma once

#include "model/home.h"

namespace loops::tui {

struct Changed {
    bool board = false; // Also set when the daemon's lock changes.
    bool settings = false;
    bool log = false;
};

/// Tells when a home's files have changed, so that nothing has to be polled.
class Watcher {
public:
    explicit Watcher(const Home& home);

    /// Readable when `take` has something to tell.
    [[nodiscard]] int fd() const { return inotify_.get(); }
    /// Adds what has changed to `changed`.
    void take(Changed& changed) const;
    /// Watches `folder` in place of the one that was given last; "" for none.
    void watch_logs(const fs::path& folder);

private:
    [[nodiscard]] int watch(const fs::path& folder) const;

    Fd inotify_;
    int state_ = -1;
    int root_ = -1;
    std::vector<int> settings_;
    int logs_ = -1;
};

} // namespace loops::tui
