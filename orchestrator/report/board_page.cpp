// BOARD.md.

#include "board/ledger.h"
#include "board/outbox.h"
#include "policy/spend/budget.h"
#include "report/card_text.h"
#include "report/diagram.h"
#include "report/evidence.h"
#include "report/markdown.h"
#include "report/pages.h"

#include <fmt/core.h>

namespace loops::report {
namespace {

constexpr std::size_t max_cards = 100; // Of one job.
constexpr std::size_t max_open_jobs = 20;
constexpr std::size_t max_calls = 200;
constexpr int max_unchanged = 20;

std::string explained(const Explanation& why) {
    return md_text(why.reason, 600) + (why.command.empty() ? "" : "  \n  " + md_code(why.command));
}

std::string stopped_card(const auto& card) {
    return fmt::format("{} **{}** ({}){}{}", md_code(card.id), md_text(card.title, 120),
                       name_of(state_of(card)), card.why == Hold{} ? "" : ": ", explained(card.why));
}

Strings standing_items(board::Board& board, board::NoticeKind kind, const std::string& lead = "") {
    Strings items;
    for (const board::Standing& standing : board::Outbox(board).standings()) {
        if (standing.kind == kind && standing.gone_at == Time{}) {
            items.push_back(lead + explained(standing.why));
        }
    }
    return items;
}

Strings calls_for_a_person(board::Board& board, const OpenWork& open) {
    Strings items = standing_items(board, board::NoticeKind::broken_edit,
                                   "**An edit is broken**, so the last good settings stay in force: ");
    for (const board::NoticeKind kind : {board::NoticeKind::rejected, board::NoticeKind::passed_over}) {
        std::ranges::move(standing_items(board, kind), std::back_inserter(items));
    }
    // Those beyond the limit are only counted.
    const auto add = [&](const auto& card) {
        items.push_back(items.size() < max_calls ? stopped_card(card) : "");
    };
    for (const auto& [serial, work] : open.jobs) {
        const Job& job = work.job;
        const std::size_t before = items.size();
        for (const Task& task : work.tasks) {
            if (needs_person(task)) {
                add(task);
            }
        }
        // A job that only waits for its tasks would repeat what they say.
        if (job.state == JobState::blocked && (job.why.kind != HoldKind::tasks || items.size() == before)) {
            add(job);
        }
    }
    return items;
}

Strings pause_items(board::Board& board) {
    Strings items = standing_items(board, board::NoticeKind::held);
    if (board.paused()) {
        items.push_back(explained({"Paused: no new attempt starts.", "loops resume"}));
    }
    for (const Pause& pause : board.pauses()) {
        items.push_back(fmt::format("**{}**, until {}: {}",
                                    pause.subject.empty() ? "Every model" : md_text(pause.subject),
                                    local_time(pause.until), explained({pause.reason})));
    }
    return items;
}

/// The lines under a job's table for one card. `why` is left out if the page has shown it already.
void add_remarks(Strings& remarks, const std::string& id, const Explanation& why, const Strings& notes,
                 const std::vector<Hold>& refused) {
    const std::string lead = md_code(id) + ' ';
    if (!why.reason.empty()) {
        remarks.push_back(lead + explained(why));
    }
    for (const std::string& note : notes) {
        remarks.push_back(lead + md_text(note));
    }
    for (const Hold& refusal : refused) {
        remarks.push_back(lead + explained(refusal));
    }
}

std::string cards_of(board::Board& board, const JobWork& work) {
    const Job& job = work.job;
    auto costs = board::Ledger(board).settled_by(board::Grouping::task, {.job = job.id});
    Strings remarks;
    add_remarks(remarks, job.id, job.state == JobState::blocked ? Explanation{} : job.why, job.review.notes,
                refusals(board, job.id, ""));
    std::vector<Strings> rows{{"Task", "State", "Role", "Title", "Strikes", "Cost"}};
    for (const Task* task : most_relevant(work.tasks, max_cards)) {
        rows.push_back({md_code(task->id), std::string(activity(*task)), md_text(task->role, 30),
                        md_text(task->title, 60),
                        task->tries.strikes > 0 ? std::to_string(task->tries.strikes) : "",
                        usd_text(costs[task->id].usd)});
        // What frees a task in `todo` is the command of the card that it waits for.
        const Explanation why{task->why.reason, task->state() == TaskState::todo ? "" : task->why.command()};
        add_remarks(remarks, task->id, needs_person(*task) ? Explanation{} : why, notes_of(*task),
                    refusals(board, job.id, task->id));
    }
    std::string text = work.tasks.empty() ? "" : md_table(rows);
    if (work.tasks.size() > max_cards) {
        text += fmt::format("{} more: `loops show {}`\n\n", work.tasks.size() - max_cards, job.id);
    }
    return text + md_list(remarks, 3 * max_cards);
}

/// The grade, and whatever keeps the job from being verified. The summary has the rest.
std::string grade_lines(const Job& job, const JobOptions& options) {
    Strings lines{md_headline(job, options)};
    for (const EvidencePoint& point : grounds(job, options, {}).points) {
        lines.push_back(point.is_alert ? md_text(point.text, 800) : "");
    }
    lines.push_back(md_code(approval_command(job)));
    std::erase(lines, "");
    return join(lines, "  \n  ");
}

std::string open_job_part(board::Board& board, const Config& config, const JobWork& work) {
    const Job& job = work.job;
    Strings facts{md_code(job.id),
                  std::string(activity(job)),
                  progress_text(work.tasks),
                  spend_text(board::Ledger(board).settled({.job = job.id}), policy::job_cap(job, config)),
                  md_code(job.branch.name),
                  md_code(job.repo)};
    std::erase(facts, "");
    const JobOptions options = config.options_for(job);
    const bool has_grade = is_unchecked(options) || job.gate.awaits_approval();
    return fmt::format("### {}\n\n{}\n\n{}{}{}", md_text(job.title, 160), join(facts, " · "),
                       has_grade ? grade_lines(job, options) + "\n\n" : "", cards_of(board, work),
                       task_diagram(work.tasks));
}

/// Those that hold a slot, and then the oldest.
std::string open_jobs_part(board::Board& board, const Config& config, const OpenWork& open) {
    std::set<std::int64_t> shown;
    for (const Attempt& attempt : open.attempts) {
        if (const JobWork* work = open.job(attempt.job)) {
            shown.insert(work->job.serial);
        }
    }
    for (auto next = open.jobs.begin(); next != open.jobs.end() && shown.size() < max_open_jobs; ++next) {
        shown.insert(next->first);
    }
    std::string text;
    for (const std::int64_t serial : shown) {
        text += open_job_part(board, config, open.jobs.at(serial));
    }
    if (const std::size_t rest = open.jobs.size() - shown.size(); rest > 0) {
        text += fmt::format("{} not shown: `loops status`\n\n", count_of(rest, "more open job"));
    }
    return shown.empty() ? "None. Drop a spec into `queue/`.\n\n" : text;
}

Strings review_items(board::Board& board, const Config& config) {
    Strings items;
    const auto jobs = board.unreviewed_jobs(max_reviews);
    for (const Job& job : jobs) {
        if (has_no_changes(job)) {
            continue;
        }
        Strings lines{fmt::format("{} **{}**", md_code(job.id), md_text(job.title, 120)),
                      grade_lines(job, config.options_for(job)),
                      fmt::format("{} at {}, done {}, {}", md_code(job.branch.name),
                                  md_code(short_commit(job.branch.tip)), local_time(job.changed_at),
                                  spend_text(board::Ledger(board).settled({.job = job.id})))};
        if (!job.review.left_out.empty()) {
            lines.push_back("**" + md_text(left_out_text(job)) + "**");
        }
        if (!job.why.reason.empty()) {
            lines.push_back(explained(job.why));
        }
        lines.push_back(md_text(job.review.pull_request_url));
        lines.push_back(md_text(request_news(job)));
        lines.push_back(fmt::format(
            "[Summary](results/{0}/SUMMARY.md) · `loops diff {0}` · `loops archive {0}`", job.id));
        std::erase(lines, "");
        items.push_back(join(lines, "  \n  "));
    }
    if (std::ssize(jobs) == max_reviews) {
        items.emplace_back("Older jobs: `loops status --all`");
    }
    return items;
}

Strings unchanged_items(board::Board& board) {
    Strings items;
    for (const Job& job : board.unchanged_jobs(max_unchanged)) {
        Strings lines{fmt::format("{} **{}**, done {}", md_code(job.id), md_text(job.title, 120),
                                  local_time(job.changed_at)),
                      md_text(job.why.reason, 1000), md_text(left_out_text(job)),
                      fmt::format("[Summary](results/{0}/SUMMARY.md) · `loops archive {0}`", job.id)};
        std::erase(lines, "");
        items.push_back(join(lines, "  \n  "));
    }
    return items;
}

std::string day_spend_part(board::Board& board, const Config& config, Time now) {
    const board::Scope day = board::budget_day(now, config.settings.budget);
    return fmt::format("{} since {}. `loops cost` has the detail.\n",
                       spend_text(board::Ledger(board).settled(day), config.settings.budget.day),
                       local_time(day.since));
}

} // namespace

std::string board_page(board::Board& board, const OpenWork& open, const Config& config, Time now) {
    std::string page = fmt::format("# Board\n\nAs of {}.\n\n", local_time(now, "%Y-%m-%d %H:%M %Z"));
    board.read([&] {
        page += md_section("Needs you", md_list(calls_for_a_person(board, open), max_calls));
        page += md_section("On hold", md_list(pause_items(board)));
        page += md_section("Open jobs", open_jobs_part(board, config, open));
        page += md_section("Ready for review", md_list(review_items(board, config)));
        page += md_section("Changed nothing", md_list(unchanged_items(board)));
        page += md_section("Spend", day_spend_part(board, config, now));
    });
    return page;
}

} // namespace loops::report
