#pragma once

#include "tui/state.h"
#include "tui/watcher.h"
#include "views/logs.h"

namespace loops::tui {

/// Keeps a snapshot up to date, reading only what has changed and is on the screen.
class Feed {
public:
    explicit Feed(const Home& home);

    [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
    [[nodiscard]] const Watcher& watcher() const { return watcher_; }
    Store& store() { return *store_; }

    /// Also settles the selection. A failure is shown in the snapshot.
    void update(State& state, Changed changed);
    void check_daemon();

private:
    void read_board();
    void read_page(const State& state, bool board_changed);
    void read_log(const Attempt& attempt, int width);

    Home home_;
    std::unique_ptr<Store> store_;
    Watcher watcher_;
    Snapshot snapshot_;
    std::string card_;    // Whose attempts the snapshot holds.
    std::string subject_; // All that the page was made from.
    std::unique_ptr<views::LogReader> log_;
};

} // namespace loops::tui
