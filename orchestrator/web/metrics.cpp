#include "web/metrics.h"

#include "board/ledger.h"

#include <fmt/core.h>

namespace loops::web {
namespace {

std::string gauge_head(std::string_view name, std::string_view help) {
    return fmt::format("# HELP loops_{0} {1}\n# TYPE loops_{0} gauge\n", name, help);
}

std::string gauge(std::string_view name, std::string_view help, auto value) {
    return gauge_head(name, help) + fmt::format("loops_{} {}\n", name, static_cast<double>(value));
}

template <typename State>
std::string gauge_by_state(std::string_view name, std::string_view help, const std::vector<State>& states) {
    std::string text = gauge_head(name, help);
    for (const std::string_view state : enum_names(State{})) {
        text += fmt::format("loops_{}{{state=\"{}\"}} {}\n", name, state,
                            std::ranges::count(states, enum_named<State>(state)));
    }
    return text;
}

} // namespace

std::string metrics_text(const views::Status& status) {
    std::vector<JobState> jobs;
    std::vector<TaskState> tasks;
    int waiting = 0;
    for (const views::JobView& view : status.jobs) {
        const Job& job = view.job;
        jobs.push_back(job.state);
        if (is_finished(job.state)) {
            continue;
        }
        waiting += needs_person(job) ? 1 : 0;
        for (const views::TaskView& entry : view.tasks) {
            tasks.push_back(entry.task.state());
            waiting += needs_person(entry.task) ? 1 : 0;
        }
    }
    const views::Today& today = status.today;
    return gauge_by_state("jobs", "Jobs that loops status lists.", jobs) +
           gauge_by_state("tasks", "Tasks of open jobs.", tasks) +
           gauge("needs_person", "Cards that wait for a person.", waiting) +
           gauge("slots", "max_parallel.", status.slots) +
           gauge("slots_used", "Attempts that hold a slot.", status.slots_used) +
           gauge("paused", "1 after loops pause.", status.paused) +
           gauge("model_pauses", "Providers and models that are held.", status.pauses.size()) +
           gauge("settings_broken", "1 while the settings do not load.", !status.settings_error.empty()) +
           gauge("day_tokens", "Tokens used in this budget day.", today.spend.usage.total()) +
           gauge("day_spend_usd", "Spend in this budget day.", today.spend.usd) +
           (today.cap.usd ? gauge("day_cap_usd", "budget.day_usd.", *today.cap.usd) : "");
}

std::string counters_text(board::Board& board) {
    const auto head = [](std::string_view name, std::string_view help) {
        return fmt::format("# HELP loops_{0}_total {1}\n# TYPE loops_{0}_total counter\n", name, help);
    };
    const auto counter = [&](std::string_view name, std::string_view help, auto value) {
        return head(name, help) + fmt::format("loops_{}_total {}\n", name, value);
    };
    std::string text = head("job_stops", "Times that a job has come to this state.");
    for (const JobState state : {JobState::done, JobState::blocked, JobState::cancelled}) {
        text += fmt::format("loops_job_stops_total{{state=\"{}\"}} {}\n", name_of(state),
                            board.arrivals_at(state));
    }
    const Spend spend = board::Ledger(board).settled({});
    return text + counter("model_calls", "Calls to models.", spend.calls) +
           counter("tokens", "Tokens used.", spend.usage.total()) + counter("spend_usd", "Spend.", spend.usd);
}

} // namespace loops::web
