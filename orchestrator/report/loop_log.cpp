#include "report/loop_log.h"

#include "base/json.h"
#include "base/secrets.h"
#include "board/ledger.h"
#include "report/markdown.h"

#include <fmt/core.h>
#include <mutex>

namespace loops::report {
namespace {

struct Iteration {
    int number = 0;
    Attempt run;
    std::vector<Task> tasks; // The tasks that the run handed out.
    std::string verdict;     // What the orchestrator made of it.
    Usd cost = 0;
};

std::vector<Iteration> iterations_of(board::Board& board, const Job& job) {
    std::vector<Iteration> iterations;
    const std::vector<Task> tasks = board.tasks(job.id);
    board::Ledger ledger(board);
    auto spend = ledger.settled_by(board::Grouping::task, {.job = job.id});
    for (const Task& lead : tasks) {
        if (lead.origin != Origin::loop) {
            continue;
        }
        const std::vector<HistoryEntry> history = board.history(job.id, lead.id);
        auto move = history.begin();
        for (const Attempt& run : board.attempts(job.id, lead.id)) {
            if (run.kind != AttemptKind::agent) {
                continue;
            }
            // Each run leaves `running` once.
            move = std::ranges::find(move, history.end(), name_of(TaskState::running), &HistoryEntry::from);
            const std::string verdict = move == history.end() ? "" : (move++)->reason;
            if (run.is_live() || !run.has_run()) {
                continue;
            }
            const Usd cost = ledger.settled({.job = job.id, .attempt = run.id}).usd;
            Iteration iteration{static_cast<int>(iterations.size()) + 1, run, {}, verdict, cost};
            for (const Task& task : tasks) {
                if (task.parent == lead.id && task.batch == run.number) {
                    iteration.tasks.push_back(task);
                    iteration.cost += spend[task.id].usd;
                }
            }
            iterations.push_back(std::move(iteration));
        }
    }
    return iterations;
}

std::string log_page(const Job& job, const std::vector<Iteration>& iterations) {
    std::string page = fmt::format("# {}\n", md_text(job.title));
    for (const Iteration& iteration : iterations) {
        Strings items;
        for (const Task& task : iteration.tasks) {
            items.push_back(fmt::format(
                "{} ({}, {}): {}", md_text(task.title), md_text(task.role), name_of(task.state()),
                md_text(task.state() == TaskState::done ? task.report.summary : task.why.reason, 600)));
        }
        page += fmt::format("\n## Iteration {}\n\n{}, {}: {}\n\n{}{}", iteration.number,
                            iso_time(iteration.run.started_at), usd_text(iteration.cost),
                            md_text(iteration.verdict, 600), md_quote(iteration.run.summary, 4000),
                            md_list(items));
    }
    return page;
}

Json progress_line(const Iteration& iteration) {
    Json tasks = Json::array();
    for (const Task& task : iteration.tasks) {
        tasks.push_back({{"id", task.id},
                         {"title", task.title},
                         {"role", masked(task.role)},
                         {"state", name_of(task.state())},
                         {"landed", task.work.landed}});
    }
    const Attempt& run = iteration.run;
    return {{"iteration", iteration.number},
            {"started_at", iso_time(run.started_at)},
            {"finished_at", iso_time(run.finished_at)},
            {"commit", run.commit},
            {"summary", run.summary},
            {"verdict", iteration.verdict},
            {"cost_usd", iteration.cost},
            {"tasks", tasks}};
}

} // namespace

std::string loop_log(board::Board& board, const Job& job) {
    const std::vector<Iteration> iterations = iterations_of(board, job);
    return iterations.empty() ? "" : log_page(job, iterations);
}

void write_loop_log(board::Board& board, const Home& home, const Job& job) {
    if (job.mode != Mode::loop) {
        return;
    }
    // Reading and writing under one lock keeps an older view from being written over a newer one.
    static std::mutex writing;
    const std::scoped_lock lock(writing);
    std::vector<Iteration> iterations;
    board.read([&] { iterations = iterations_of(board, job); });
    std::string lines;
    for (const Iteration& iteration : iterations) {
        lines += json_text(progress_line(iteration)) + '\n';
    }
    write_file(home.results(job.id) / "log.md", log_page(job, iterations));
    write_file(home.results(job.id) / "progress.jsonl", lines);
}

} // namespace loops::report
