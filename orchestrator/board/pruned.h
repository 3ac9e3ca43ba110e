#pragma once

#include "board/board.h"

namespace loops::board {

/// What is still known of a job that has been pruned.
struct PrunedJob {
    JobId id;
    std::string title;
    std::string branch; // On the server; "" if it was never pushed.
    Time at;
};

/// The board's side of retention.
class Pruned {
public:
    explicit Pruned(Board& board) : board_(board) {}

    /// Takes the job off the board. `leftovers` is what it leaves on the disk, relative to the home.
    void prune(const JobWork& work, const Strings& leftovers, Time now);

    /// By its name, or the beginning of its id or of a task's.
    std::optional<PrunedJob> find(const std::string& word);

    /// What is yet to be removed, so that a crash leaves nothing behind for good.
    Strings leftovers();
    void forget_leftover(const std::string& path);

private:
    Board& board_;
};

} // namespace loops::board
