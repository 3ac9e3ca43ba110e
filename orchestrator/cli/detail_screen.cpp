// One card, and the spend.

#include "cli/screens.h"
#include "report/card_text.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

/// Names and values. Those with no value are left out.
void print_facts(const std::vector<std::pair<std::string, std::string>>& facts) {
    std::vector<Line> rows;
    for (const auto& [name, value] : facts) {
        if (!trim(value).empty()) {
            rows.push_back({{name, Tone::faint}, {value}});
        }
    }
    out().line();
    out().table(rows);
}

void print_passage(const std::string& title, const std::string& text) {
    if (!trim(text).empty()) {
        out().line();
        out().say(title, Tone::strong);
        out().indented(text, 2);
    }
}

void print_items(const std::string& title, const Strings& items) {
    print_passage(title, items.empty() ? "" : "- " + join(items, "\n- "));
}

void print_standing(const auto& card, const std::vector<Hold>& refusals) {
    print_heading(card.id, report::activity(card), card.title);
    print_why(card.why, 2);
    for (const Hold& refusal : refusals) {
        print_why(refusal, 2);
    }
}

void print_task_card(const views::TaskView& view, const views::Detail& detail) {
    const Task& task = view.task;
    Strings commits;
    std::ranges::transform(task.work.landed, std::back_inserter(commits), report::short_commit);
    print_standing(task, view.refusals);
    print_facts({{"job", task.job + " " + detail.job.job.title},
                 {"parent", task.parent},
                 {"role", task.role},
                 {"priority", std::string(name_of(task.priority))},
                 {"depends on", join(task.depends_on, ", ")},
                 {"strikes", task.tries.strikes > 0 ? std::to_string(task.tries.strikes) : ""},
                 {"branch", task.branch()},
                 {"landed", join(commits, ", ")},
                 {"cost", report::spend_text(view.spend, task.cap)},
                 {"time", detail.time.text()},
                 {"results", fs::exists(detail.results) ? detail.results.string() : ""}});
    print_passage("Request", task.body);
    print_items("Acceptance criteria", task.acceptance_criteria);
    print_passage("Summary", task.report.summary);
    print_items("Assumptions", task.report.assumptions);
    print_items("Notes", notes_of(task));
    std::vector<Line> conflicts;
    conflicts.reserve(task.work.conflicts.size());
    for (const Conflict& conflict : task.work.conflicts) {
        conflicts.push_back({{conflict.path}, {conflict.detail}});
    }
    print_table("Conflicts", conflicts);
}

void print_job_card(const views::Detail& detail) {
    const views::JobView& view = detail.job;
    const Job& job = view.job;
    print_standing(job, view.refusals);
    print_evidence(detail);
    print_facts({{"name", job.name},
                 {"repo", job.repo},
                 {"after", join(job.after, ", ")},
                 {"base", job.branch.base_name + " " + report::short_commit(job.branch.base)},
                 {"branch", job.branch.name + " " + report::short_commit(job.branch.tip)},
                 {"pull request", job.review.pull_request_url},
                 {"on the forge", report::request_news(job)},
                 {"issue", job.forge.issue.url},
                 {"cost", report::spend_text(view.spend, view.cap)},
                 {"time", detail.time.text()},
                 {"results", fs::exists(detail.results) ? detail.results.string() : ""}});
    print_passage("Request", job.body);
    print_items("Acceptance criteria", job.acceptance_criteria);
    print_items("Notes", job.review.notes);
    print_items("Left out", job.review.left_out);
    print_passage("Tasks", view.progress);
    print_tasks(view.tasks);
}

Line attempt_row(const Attempt& attempt) {
    const std::string state(attempt.outcome == Outcome::none ? name_of(attempt.state)
                                                             : name_of(attempt.outcome));
    const Duration took = attempt.finished_at - attempt.started_at;
    return {{local_time(attempt.started_at), Tone::faint},
            {attempt.label()},
            {state, tone_of(state)},
            {took > 0s ? duration_text(took) : ""},
            {attempt.probe && attempt.reason.empty() ? attempt.summary : attempt.reason}};
}

std::vector<Line> spend_rows(const views::SpendGroups& groups, const views::Cost& cost) {
    std::vector<Line> rows;
    for (const auto& [name, spend] : groups) {
        const auto title = cost.titles.find(name);
        rows.push_back({{name.empty() ? "planning" : name},
                        {report::spend_text(spend)},
                        {count_of(static_cast<std::size_t>(spend.calls), "call"), Tone::faint},
                        {count_of(static_cast<std::size_t>(spend.usage.total()), "token"), Tone::faint},
                        {title == cost.titles.end() ? "" : one_line(title->second, 60)}});
    }
    return rows;
}

std::vector<Line> yield_rows(const views::Yields& yields) {
    const auto each = [](std::optional<Usd> usd, int count, const std::string& noun) {
        return usd ? fmt::format("{} a {} ({})", usd_text(*usd), noun, count) : "no " + noun;
    };
    std::vector<Line> rows;
    rows.reserve(yields.by_model.size());
    for (const auto& [model, yield] : yields.by_model) {
        rows.push_back({{model},
                        {each(yield.per_landed_task(), yield.landed_tasks, "landed task")},
                        {each(yield.per_finished_job(), yield.finished_jobs, "finished job")}});
    }
    return rows;
}

std::vector<Line> share_rows(const auto& cards, const views::Cost& cost) {
    std::vector<Line> rows;
    for (const auto& [id, shares] : cards) {
        Strings parts;
        for (const auto& [model, usd] : shares) {
            parts.push_back(model + ' ' + usd_text(usd));
        }
        rows.push_back({{id}, {join(parts, ", ")}, {one_line(cost.titles.at(id), 60)}});
    }
    return rows;
}

} // namespace

void print_detail(const views::Detail& detail) {
    if (detail.task) {
        print_task_card(*detail.task, detail);
    } else {
        print_job_card(detail);
    }
    for (const Comment& comment : detail.comments) {
        print_passage(fmt::format("Comment by {}, {}", comment.author, local_time(comment.at)), comment.body);
    }
    for (const Attempt& attempt : detail.attempts) {
        print_passage("Message from " + attempt.label(), attempt.message);
    }
    std::vector<Line> attempts;
    std::ranges::transform(detail.attempts, std::back_inserter(attempts), attempt_row);
    print_table("Attempts", attempts);
    if (!detail.attempts.empty() && detail.attempts.back().outcome == Outcome::failed) {
        print_passage("Last output", join(last_lines(detail.attempts.back().output_tail, 20), "\n"));
    }
    std::vector<Line> history;
    history.reserve(detail.history.size());
    for (const HistoryEntry& entry : detail.history) {
        history.push_back(
            {{local_time(entry.at), Tone::faint}, {entry.to, tone_of(entry.to)}, {entry.reason}});
    }
    print_table("History", history);
}

void print_cost(const views::Cost& cost) {
    const Usage& usage = cost.total.usage;
    out().say(report::spend_text(cost.total) +
                  (cost.since == Time{} ? " in all" : " since " + local_time(cost.since)),
              Tone::strong);
    out().say(fmt::format("Tokens: {} input, {} output, {} cache write, {} cache read", usage.input,
                          usage.output, usage.cache_write + usage.cache_write_1h, usage.cache_read));
    out().say(fmt::format("Today, all jobs: {} since {}",
                          report::spend_text(cost.today.spend, cost.today.cap),
                          local_time(cost.today.since)));
    print_table("By job", spend_rows(cost.by_job, cost));
    print_table("By task", spend_rows(cost.by_task, cost));
    print_table("By role", spend_rows(cost.by_role, cost));
    print_table("By model", spend_rows(cost.by_model, cost));
    print_table("What each model cost for finished work", yield_rows(cost.yields));
    print_table("Finished jobs", share_rows(cost.yields.finished_jobs, cost));
    if (!cost.by_task.empty()) {
        print_table("Landed tasks", share_rows(cost.yields.landed_tasks, cost));
    }
    print_table("By day", spend_rows(cost.by_day, cost));
}

} // namespace loops::cli
