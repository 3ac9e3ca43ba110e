#include "report/card_text.h"
#include "policy/holds.h"

#include <fmt/core.h>

namespace loops::report {

std::vector<Incident> refused_hosts(board::Board& board, const JobId& job, const TaskId& task) {
    std::vector<Incident> refused;
    auto attempts = board.has_incidents(job, task) ? board.attempts(job, task) : std::vector<Attempt>{};
    std::ranges::reverse(attempts);
    for (const Attempt& attempt : attempts) {
        for (Incident& incident : board.incidents(attempt.id)) {
            if (incident.kind == IncidentKind::refused_host &&
                std::ranges::count(refused, incident.subject, &Incident::subject) == 0) {
                refused.push_back(std::move(incident));
            }
        }
        if (task.empty() || attempt.kind == AttemptKind::agent) {
            break;
        }
    }
    return refused;
}

std::vector<Hold> refusals(board::Board& board, const JobId& job, const TaskId& task) {
    std::vector<Hold> found;
    for (const Incident& incident : refused_hosts(board, job, task)) {
        if (!has(board.allowed_hosts(job), incident.subject)) {
            found.push_back(policy::holds::refused_host(job, incident.subject,
                                                        "the gateway refused " + incident.subject));
        }
    }
    return found;
}

std::string_view activity(const Task& task) {
    if (task.state() != TaskState::running || one_of(task.step(), Step::none, Step::agent)) {
        return name_of(task.state());
    }
    return task.step() == Step::verifying ? "verifying" : "landing";
}

std::string_view activity(const Job& job) {
    if (!one_of(job.state, JobState::triage, JobState::running) || job.stage == Stage::working) {
        return name_of(job.state);
    }
    return job.stage == Stage::checking_base ? "checking" : name_of(job.stage);
}

std::string progress_text(const std::vector<Task>& tasks) {
    const auto count = [&](TaskState state) {
        return static_cast<std::size_t>(std::ranges::count(tasks, state, &Task::state));
    };
    const std::size_t wanted = tasks.size() - count(TaskState::cancelled) - count(TaskState::skipped);
    return wanted == 0 ? "no tasks"
                       : fmt::format("{} of {} done", count(TaskState::done), count_of(wanted, "task"));
}

std::string spend_text(const Spend& spend, const Cap& cap) {
    std::string text = usd_text(spend.usd) + (cap.usd ? " of " + usd_text(*cap.usd) : "");
    if (cap.tokens) {
        text += fmt::format(", {} of {} tokens", spend.usage.total(), *cap.tokens);
    }
    Strings doubts;
    if (spend.estimated > 0) {
        doubts.push_back(count_of(static_cast<std::size_t>(spend.estimated), "call") + " estimated");
    }
    if (spend.unpriced > 0) {
        doubts.push_back(count_of(static_cast<std::size_t>(spend.unpriced), "call") + " with no price");
    }
    return doubts.empty() ? text : fmt::format("{} ({})", text, join(doubts, ", "));
}

std::string left_out_text(const Job& job) {
    return job.review.left_out.empty() ? "" : "Left out: " + one_line(join(job.review.left_out, ", "));
}

bool is_unchecked(const JobOptions& options) {
    return options.verify.value_or("").empty() && options.until.value_or("").empty();
}

std::string advice_for_unchecked(const Job& job, const JobOptions& options) {
    if (!is_unchecked(options) || options.verify || job.repo.empty()) {
        return "";
    }
    return fmt::format("`loops trial {} --save` finds the repository's tests.", shell_word(job.repo));
}

Strings earlier_jobs(board::Board& board, const Job& job) {
    Strings summaries;
    for (const JobId& id : job.after) {
        const auto earlier = board.job(id);
        if (!earlier) {
            continue;
        }
        std::string text = fmt::format("{} (job {}, branch {})\n", earlier->title, id, earlier->branch.name);
        for (const Task& task : board.tasks(id)) {
            if (task.state() == TaskState::done && text.size() < 16 * kib) {
                text += fmt::format("- {}: {}\n", task.title, head(task.report.summary, 2 * kib));
            }
        }
        summaries.push_back(std::move(text));
    }
    return summaries;
}

std::string request_news(const Job& job) {
    const JobRequest& request = job.forge.request;
    if (!job.forge.trouble.empty()) {
        return "The forge cannot be followed: " + job.forge.trouble;
    }
    switch (request.state) {
    case RequestState::review: return "A review is being addressed.";
    case RequestState::red_ci: return "CI fails: " + join(request.checks, ", ") + '.';
    case RequestState::red_on_base:
        return "CI fails, as it does on the base: " + join(request.checks, ", ") + '.';
    case RequestState::conflicts: return "It conflicts with " + job.branch.base_name + '.';
    case RequestState::pushed_to: return "Someone has pushed to its branch.";
    case RequestState::unstacked: return "The job under it has been merged.";
    case RequestState::at_limit:
        return "Its pull request asks for more, but it has reached limits.follow_ups.";
    case RequestState::merged: return "Its pull request was merged.";
    case RequestState::closed: return "Its pull request was closed.";
    case RequestState::open: break;
    }
    return "";
}

} // namespace loops::report
