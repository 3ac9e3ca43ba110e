#pragma once

#include "board/board.h"
#include "model/config.h"
#include "model/home.h"

#include <stop_token>

namespace loops::upkeep {

struct GcRequest {
    Time cutoff; // Only what had ended by then may go.
    bool dry_run = false;
    std::stop_token stop;
};

struct Removal {
    std::string what; // "job ID (TITLE)", or a path in the home.
    Bytes size = 0;
};

/// A job that is old enough, and stays.
struct Spared {
    JobId job;
    Explanation why;
};

struct Collected {
    bool dry_run = false;
    std::vector<Removal> removed;
    std::vector<Spared> spared;
    Strings failures;
};

/// Prunes old jobs with their results and branches, and old files that nothing needs. Safe beside a
/// daemon. What the board does not know, as after restoring a backup, stays if it may hold work.
Collected collect_garbage(const Home& home, const Config& config, board::Board& board,
                          const GcRequest& request);

/// The temporary files and folders in a home. An old one was left by a process that was killed.
std::vector<fs::path> temporary_paths(const Home& home);

} // namespace loops::upkeep
