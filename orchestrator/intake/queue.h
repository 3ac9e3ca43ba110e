#pragma once

#include "board/board.h"
#include "intake/queue_files.h"
#include "model/config.h"
#include "model/home.h"

namespace loops::intake {

/// How long a file in queue/ gets after its latest write, while more of it may be coming.
constexpr Duration time_to_finish_writing = 5s;

/// Turns each spec in queue/ into exactly one job or one rejection (invariant 5), and finishes what
/// a crash left half done. Gives the time to look again, if more of a file or of a drop may be coming.
std::optional<Time> sweep_queue(board::Board& board, const Home& home, const Config& config, Time now);

} // namespace loops::intake
