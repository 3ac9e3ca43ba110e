#pragma once

#include "board/board.h"
#include "model/home.h"

namespace loops::report {

/// A goal loop's iterations so far, in Markdown. The board is its only source, not the lead's word.
std::string loop_log(board::Board& board, const Job& job);

/// Writes log.md and progress.jsonl among the job's results. Does nothing for other jobs.
void write_loop_log(board::Board& board, const Home& home, const Job& job);

} // namespace loops::report
