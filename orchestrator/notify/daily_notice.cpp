#include "notify/daily_notice.h"

#include "board/ledger.h"
#include "policy/spend/budget.h"
#include "report/evidence.h"

#include <fmt/core.h>

namespace loops::notify {
namespace {

constexpr const char* daily_cursor = "daily_notice";
constexpr std::size_t most_told_cards = 8;

std::string told_list(std::string_view heading, Strings lines) {
    const std::size_t count = lines.size();
    lines.resize(std::min(count, most_told_cards));
    return count == 0
               ? ""
               : fmt::format("{}:\n{}{}\n\n", heading, join(lines, "\n"),
                             count > lines.size() ? fmt::format("\nand {} more", count - lines.size()) : "");
}

} // namespace

std::optional<board::Notice> take_daily_notice(board::Board& board, const OpenWork& work,
                                               const Config& config, Time now) {
    if (!config.settings.daily_notice) {
        return std::nullopt;
    }
    const Time due = policy::day_start(now, {.day_starts = *config.settings.daily_notice});
    if (board.counter(daily_cursor) >= due.time_since_epoch().count()) {
        return std::nullopt;
    }
    board.set_counter(daily_cursor, due.time_since_epoch().count());
    Strings stopped;
    for (const auto& [serial, open] : work.jobs) {
        const auto task =
            std::ranges::find_if(open.tasks, [](const Task& each) { return needs_person(each); });
        if (needs_person(open.job) || task != open.tasks.end()) {
            const Hold& why = needs_person(open.job) ? open.job.why : task->why;
            stopped.push_back(fmt::format("{} {}: {}", open.job.id, one_line(open.job.title, 50),
                                          one_line(why.reason, 80)));
        }
    }
    Strings ready;
    for (const Job& job : board.unreviewed_jobs(-1)) {
        ready.push_back(fmt::format("{} {}: {}", job.id, one_line(job.title, 50),
                                    report::headline(job, config.options_for(job)).label));
    }
    const Usd spent = board::Ledger(board).settled({.since = now - 24h}).usd;
    return board::Notice{.kind = board::NoticeKind::daily,
                         .title = fmt::format("{} ready for review, {} waiting for you, {} at work",
                                              count_of(ready.size(), "job"), stopped.size(),
                                              work.jobs.size() - stopped.size()),
                         .why = {told_list("Needs you", stopped) + told_list("Ready for review", ready) +
                                     fmt::format("Spent {} in 24 hours.", usd_text(spent)),
                                 "loops inbox"},
                         .at = now};
}

} // namespace loops::notify
