// Gathers what SUMMARY.md rests on, from the board and the mirror.

#include "board/ledger.h"
#include "report/pages.h"
#include "report/summary.h"

namespace loops::report {

SummaryInput summary_input(board::Board& board, const Home& home, const Job& job) {
    SummaryInput input;
    board.read([&] {
        board::Ledger ledger(board);
        input.work = {job, board.tasks(job.id)};
        input.attempts = board.all_attempts(job.id);
        input.spend = ledger.settled({.job = job.id});
        input.spend_by_model = ledger.settled_by(board::Grouping::model, {.job = job.id});
    });
    if (!job.branch.tip.empty() && job.branch.tip != job.branch.base) {
        const auto read =
            guarded([&] { input.changes = git::changes(home.mirror(job), job.branch.base, job.branch.tip); });
        input.unreadable = read ? "" : read.error().message();
    }
    return input;
}

std::string job_summary(board::Board& board, const Home& home, const Config& config, const Job& job) {
    return summary_text(summary_input(board, home, job), config);
}

} // namespace loops::report
