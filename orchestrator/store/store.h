#pragma once

#include "board/board.h"
#include "model/config.h"
#include "model/home.h"

namespace loops::inline store {

constexpr const char* no_daemon_warning =
    "No daemon is running, so nothing moves until `loops serve` is started.";

/// A job, or one of its tasks.
struct CardId {
    JobId job;
    TaskId task; // "" for the job itself.

    [[nodiscard]] const std::string& id() const { return card_id(job, task); }
};

/// What every command works on: one home with its board and settings, for one thread at a time.
/// Commands print nothing, and need no daemon.
class Store {
public:
    /// Throws if the board cannot be opened. Settings that cannot be read are no obstacle.
    explicit Store(const Home& home);

    [[nodiscard]] const Home& home() const { return home_; }
    board::Board& board() { return board_; }

    /// A command that must not act on broken settings reads this one's value.
    [[nodiscard]] const Result<Config>& config() const { return config_; }
    /// The defaults while the settings are broken, so that the board can still be read and steered.
    [[nodiscard]] const Config& lenient_config() const;

    /// The card with that id, else the latest job with that name, else the one id that begins so. Throws if
    /// there is none.
    CardId find(std::string_view word);

    /// A job on the board, with its tasks.
    JobWork work(const JobId& id);

    /// A task's, or all of a job's and its tasks'. Oldest first.
    std::vector<Attempt> attempts(const CardId& card);

    /// Tells the dispatcher, if there is one, that the board has changed.
    void wake() const;

private:
    Home home_;
    Result<Config> config_;
    board::Board board_;
};

} // namespace loops::inline store
