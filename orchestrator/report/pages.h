#pragma once

#include "board/board.h"
#include "model/config.h"
#include "model/home.h"
#include "report/summary.h"

namespace loops::report {

/// The text of BOARD.md. It gives a bounded number of jobs in full, however many are open.
std::string board_page(board::Board& board, const OpenWork& open, const Config& config, Time now);

/// `job` may be ahead of the board: it is the job as it will be once it is published.
SummaryInput summary_input(board::Board& board, const Home& home, const Job& job);

/// The text of SUMMARY.md.
std::string job_summary(board::Board& board, const Home& home, const Config& config, const Job& job);

} // namespace loops::report
