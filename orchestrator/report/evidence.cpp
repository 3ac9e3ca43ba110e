// Gathers what SUMMARY.md rests on, from the board and the mirror.

#include "board/ledger.h"
#include "report/pages.h"
#include "report/summary.h"

namespace loops::report {

std::string job_summary(board::Board& board, const Home& home, const Config& config, const Job& job) {
    Evidence evidence;
    board.read([&] {
        board::Ledger ledger(board);
        evidence.work = {job, board.tasks(job.id)};
        evidence.attempts = board.all_attempts(job.id);
        evidence.spend = ledger.settled({.job = job.id});
        evidence.spend_by_model = ledger.settled_by(board::Grouping::model, {.job = job.id});
    });
    if (!job.tip.empty() && job.tip != job.base) {
        const auto read = guarded([&] {
            evidence.changes = git::changes(home.mirror(job), job.base, job.tip);
            evidence.warnings = test_warnings(git::patch(home.mirror(job), job.base, job.tip));
        });
        evidence.unreadable = read ? "" : read.error().message();
    }
    return summary_text(evidence, config);
}

} // namespace loops::report
