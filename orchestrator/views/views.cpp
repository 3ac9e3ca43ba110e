#include "views/views.h"

#include "board/ledger.h"
#include "policy/spend/budget.h"
#include "policy/steering/actions.h"
#include "report/card_text.h"

namespace loops::views {
namespace {

constexpr int latest_finished_jobs = 20;

/// Fills a `View` from one consistent board.
template <typename View> View read_view(Store& store, const std::function<void(View&)>& fill) {
    View view;
    store.board().read([&] { fill(view); });
    return view;
}

std::optional<JobOptions> known_options(Store& store, const Job& job) {
    return store.config() ? std::optional(store.config()->options_for(job)) : std::nullopt;
}

JobView view_of(Store& store, const JobWork& work) {
    board::Board& board = store.board();
    board::Ledger ledger(board);
    const JobId& id = work.job.id;
    JobView view{.job = work.job,
                 .progress = report::progress_text(work.tasks),
                 .spend = ledger.settled({.job = id}),
                 .cap = store.config() ? policy::job_cap(work.job, *store.config()) : work.job.cap,
                 .refusals = report::refusals(board, id, ""),
                 .actions = policy::actions_of(work, store.lenient_config()),
                 .headline = report::headline(work.job, known_options(store, work.job))};
    auto spends = ledger.settled_by(board::Grouping::task, {.job = id});
    const std::set<TaskId> started = board.started_tasks(id);
    for (const Task& task : work.tasks) {
        const bool has_started = started.contains(task.id);
        view.tasks.push_back({task, spends[task.id],
                              has_started ? report::refusals(board, id, task.id) : std::vector<Hold>{},
                              policy::actions_of(task, has_started, view.actions, store.lenient_config())});
    }
    return view;
}

Today today_of(Store& store) {
    const Budget& budget = store.lenient_config().settings.budget;
    const board::Scope day = board::budget_day(wall_time(), budget);
    return {day.since, board::Ledger(store.board()).settled(day), store.config() ? budget.day : Cap{}};
}

SpendGroups spend_by_day(const std::vector<Call>& calls, const Budget& budget) {
    SpendGroups days;
    for (const Call& call : calls) {
        if (call.charge != Charge::reserved) {
            const Spend one{call.usd.value_or(0), call.usage, 1, call.charge == Charge::estimated ? 1 : 0,
                            call.usd ? 0 : 1};
            days[local_time(policy::day_start(call.at, budget), "%Y-%m-%d")] += one;
        }
    }
    return days;
}

} // namespace

Status status(Store& store, bool all) {
    return read_view<Status>(store, [&](Status& view) {
        board::Board& board = store.board();
        std::vector<Job> finished = board.finished_jobs(all ? -1 : latest_finished_jobs);
        for (Job& job : all ? std::vector<Job>{} : board.unreviewed_jobs(report::max_reviews)) {
            if (std::ranges::find(finished, job.id, &Job::id) == finished.end()) {
                finished.push_back(std::move(job));
            }
        }
        for (const auto& jobs : {board.open_jobs(), finished}) {
            for (const Job& job : jobs) {
                view.jobs.push_back(view_of(store, {job, board.tasks(job.id)}));
            }
        }
        view.paused = board.paused();
        view.pauses = board.pauses();
        view.today = today_of(store);
        view.slots_used = board.open_attempts().size();
        view.slots = store.lenient_config().settings.max_parallel;
        view.cursor = board.latest_history_serial();
        view.unused_files = intake::unused_files(store.home(), wall_time());
        view.settings_error =
            store.config() ? store.config()->role_faults() : store.config().error().message();
    });
}

Status status_of(Store& store, std::string_view card) {
    Status view = status(store, false);
    store.board().read([&] { view.jobs = {view_of(store, store.work(store.find(card).job))}; });
    return view;
}

Detail show(Store& store, std::string_view card) {
    return read_view<Detail>(store, [&](Detail& view) {
        const CardId found = store.find(card);
        view.job = view_of(store, store.work(found.job));
        view.results = store.home().results(found.job);
        for (const TaskView& entry : view.job.tasks) {
            if (entry.task.id == found.task) {
                view.task = entry;
                view.results /= fs::path("tasks") / found.task;
            }
        }
        if (view.task) {
            const Task& task = view.task->task;
            view.time = report::time_spent(task.created_at, is_finished(task) ? task.changed_at : wall_time(),
                                           store.board().attempts(task.job, task.id));
        } else {
            const Job& job = view.job.job;
            const std::vector<Attempt> attempts = store.board().all_attempts(job.id);
            view.grounds = report::grounds(job, known_options(store, job), attempts);
            view.time = report::time_spent(job.created_at,
                                           is_finished(job.state) ? job.changed_at : wall_time(), attempts);
        }
        view.history = store.board().history(found.job, found.task);
        view.comments = store.board().comments(found.job, found.task);
        view.attempts = store.board().attempts(found.job, found.task);
        for (Attempt& attempt : view.attempts) {
            attempt.token.clear();
        }
    });
}

Cost cost(Store& store, std::string_view card, std::optional<Duration> period) {
    return read_view<Cost>(store, [&](Cost& view) {
        const CardId found = card.empty() ? CardId{} : store.find(card);
        if (period || card.empty()) {
            view.since = std::max(wall_time() - period.value_or(30 * 24h), Time{});
        }
        board::Ledger ledger(store.board());
        const board::Scope scope{.job = found.job, .task = found.task, .since = view.since};
        view.total = ledger.settled(scope);
        view.today = today_of(store);
        view.by_job = ledger.settled_by(board::Grouping::job, scope);
        view.by_role = ledger.settled_by(board::Grouping::role, scope);
        view.by_model = ledger.settled_by(board::Grouping::model, scope);
        const std::vector<Call> calls = ledger.calls(scope);
        view.by_day = spend_by_day(calls, store.lenient_config().settings.budget);
        view.yields = yields_of(store.board(), calls);
        view.titles = view.yields.titles;
        view.by_job.erase(""); // The calls of `loops doctor` belong to no job.
        for (const auto& [id, spend] : view.by_job) {
            const Job job = store.board().job(JobId(id)).value_or(Job{});
            view.titles[id] = job.title;
            view.caps[JobId(id)] = policy::job_cap(job, store.lenient_config());
        }
        if (!card.empty()) {
            view.by_task = ledger.settled_by(board::Grouping::task, scope);
            for (const Task& task : store.board().tasks(found.job)) {
                view.titles[task.id] = task.title;
            }
        }
    });
}

} // namespace loops::views
