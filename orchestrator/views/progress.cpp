#include "views/progress.h"

#include "report/card_text.h"

namespace loops::views {
namespace {

bool comes_after_blocked(const OpenWork& open, const Job& job) {
    // A job comes only after older ones, so one pass from the oldest finds every chain.
    std::set<JobId> stuck;
    const auto follows_stuck = [&](const Job& later) {
        return std::ranges::any_of(later.after, [&](const JobId& id) { return stuck.contains(id); });
    };
    for (const auto& [serial, work] : open.jobs) {
        if (work.job.state == JobState::blocked || follows_stuck(work.job)) {
            stuck.insert(work.job.id);
        }
    }
    return follows_stuck(job);
}

} // namespace

Progress::Progress(Store& store, JobId job)
    : store_(store), job_(std::move(job)), history_serial_(store.board().latest_history_serial()) {}

std::vector<Development> Progress::poll() {
    std::vector<Development> news;
    store_.board().read([&] {
        const std::int64_t before = work_.revision;
        store_.board().refresh(work_);
        if (work_.revision != before) {
            add_moves(news);
            add_standings(news);
        }
    });
    return news;
}

bool Progress::has_stopped() const {
    const JobWork* work = work_.job(job_);
    return work == nullptr || work->job.state == JobState::blocked ||
           (!work->job.why.reason.empty() && comes_after_blocked(work_, work->job));
}

bool Progress::has_open_attempts() const {
    return std::ranges::find(work_.attempts, job_, &Attempt::job) != work_.attempts.end();
}

void Progress::add_moves(std::vector<Development>& news) {
    board::Board& board = store_.board();
    for (const HistoryEntry& entry : board.history_after(history_serial_, -1)) {
        history_serial_ = entry.serial;
        const bool routine = entry.from == name_of(TaskState::todo) && entry.to == name_of(TaskState::ready);
        if (entry.job != job_ || routine) {
            continue;
        }
        const bool of_job = entry.task.empty();
        tell(news, {entry.at,
                    CardId{job_, entry.task}.id(),
                    of_job ? board.job(job_)->title : board.task(entry.task).value_or(Task{}).title,
                    entry.to,
                    {entry.reason, ""}});
    }
}

void Progress::add_standings(std::vector<Development>& news) {
    const JobWork* work = work_.job(job_);
    if (work == nullptr) {
        return;
    }
    const auto tell_of = [&](const auto& card) {
        const std::string state(report::activity(card));
        // A card with no reason adds nothing to the move that has been told.
        if (!card.why.reason.empty() || told_[card.id].first != state) {
            tell(news, {wall_time(), card.id, card.title, state, card.why});
        }
    };
    tell_of(work->job);
    for (const Task& task : work->tasks) {
        // A task in `todo` only waits for others, which speak for themselves.
        const bool held = task.state() != TaskState::todo && !is_finished(task) && !task.why.reason.empty();
        if (held || one_of(task.step(), Step::agent, Step::verifying)) {
            tell_of(task);
        }
    }
}

void Progress::tell(std::vector<Development>& news, Development development) {
    std::pair standing(development.state, development.why.reason);
    if (std::exchange(told_[development.id], standing) != standing) {
        news.push_back(std::move(development));
    }
}

} // namespace loops::views
