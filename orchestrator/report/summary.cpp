#include "report/summary.h"

#include "model/inert_text.h"
#include "report/card_text.h"
#include "report/diagram.h"
#include "report/evidence.h"
#include "report/foreign_markdown.h"
#include "report/markdown.h"

#include <fmt/core.h>

namespace loops::report {
namespace {

constexpr std::size_t max_told_tasks = 100;
constexpr std::size_t max_told_outputs = 5;

std::string commit_span(const CommitId& commit) { return md_code(short_commit(commit)); }

bool is_passed_check(const Attempt& attempt) {
    return !one_of(attempt.kind, AttemptKind::agent, AttemptKind::probe) &&
           attempt.outcome == Outcome::done && !attempt.command.empty();
}

/// What is known of the branch's last commit, from the checks that really ran.
Strings tip_verdict(const SummaryInput& input, const JobOptions& options) {
    const CommitId& tip = input.work.job.branch.tip;
    Strings lines;
    for (const auto& [goal, command] : {std::pair(false, options.verify), std::pair(true, options.until)}) {
        if (tip.empty() || command.value_or("").empty()) {
            continue;
        }
        const Attempt* passed = nullptr;
        for (const Attempt& attempt : input.attempts) {
            if (is_passed_check(attempt) && attempt.commit == tip &&
                (attempt.kind == AttemptKind::goal_check) == goal) {
                passed = &attempt;
            }
        }
        lines.push_back(fmt::format("The last commit, {}, {} {}.", commit_span(tip),
                                    passed != nullptr ? "passed" : "**has not passed**",
                                    md_code(passed != nullptr ? passed->command : *command)));
    }
    return lines;
}

std::string grade_part(const Job& job, const JobOptions& options) {
    if (!has_graded_work(job)) {
        return "";
    }
    const std::string command = approval_command(job);
    return md_headline(job, options) + (command.empty() ? "" : " To approve: " + md_code(command)) + "\n\n";
}

std::string evidence_part(const SummaryInput& input, const JobOptions& options) {
    std::string text;
    std::size_t outputs = 0;
    const Job& job = input.work.job;
    Strings items;
    for (const EvidencePoint& point :
         has_graded_work(job) ? grounds(job, options, input.attempts).points : std::vector<EvidencePoint>{}) {
        items.push_back(md_text(inert_text(point.text), 3000));
        if (!trim(point.output).empty() && outputs++ < max_told_outputs) {
            text += md_list(std::exchange(items, {})) + md_output(inert_text(point.output), 2 * kib);
        }
    }
    return text + md_list(items);
}

std::string opening_part(const SummaryInput& input, const Config& config) {
    const Job& job = input.work.job;
    Strings lines{fmt::format("Job {} is **{}**, with {}.", md_code(job.id), name_of(job.state),
                              progress_text(input.work.tasks))};
    if (!job.why.reason.empty()) {
        lines.push_back(md_text(job.why.reason, 1000) +
                        (job.why.command().empty() ? "" : " " + md_code(job.why.command())));
    }
    if (!job.branch.base.empty()) {
        const std::string base = commit_span(job.branch.base) +
                                 (job.branch.base_name.empty() ? "" : " on " + md_code(job.branch.base_name));
        lines.push_back(has_no_changes(job)
                            ? "It changed nothing."
                            : fmt::format("Branch {} starts from {}.", md_code(job.branch.name), base));
    }
    std::ranges::move(tip_verdict(input, config.options_for(job)), std::back_inserter(lines));
    if (!job.review.left_out.empty()) {
        lines.push_back(fmt::format("**{} left out** of what its agents made: see below.",
                                    count_of(job.review.left_out.size(), "path")));
    }
    if (!job.review.pull_request_url.empty()) {
        lines.push_back("Pull request: " + md_text(job.review.pull_request_url));
    }
    return grade_part(job, config.options_for(job)) + md_list(lines);
}

std::string request_text(const std::string& body, const Strings& asked, std::size_t size) {
    Strings criteria;
    for (const std::string& criterion : asked) {
        criteria.push_back(md_text(criterion));
    }
    const std::string list = md_list(criteria, std::max<std::size_t>(size / 80, 2));
    return md_quote(body, size) + (list.empty() ? "" : "Acceptance criteria:\n\n" + list);
}

/// Markdown as a block quote, which keeps an agent's words apart from the product's.
std::string as_block_quote(std::string_view markdown) {
    return markdown.empty()
               ? ""
               : "> " + replace_all(replace_all(std::string(trim(markdown)), "\n", "\n> "), "> \n", ">\n") +
                     "\n\n";
}

std::string tasks_part(const SummaryInput& input) {
    const auto& tasks = input.work.tasks;
    // A pull request's body holds about 64 kB.
    const std::size_t share =
        std::clamp<std::size_t>(24'000 / std::max<std::size_t>(tasks.size(), 1), 200, 3000);
    std::string text;
    for (const Task* task : most_relevant(tasks, max_told_tasks)) {
        Strings facts{md_code(task->id), md_text(task->role), std::string(name_of(task->state()))};
        const auto runs = std::ranges::count_if(input.attempts, [&](const Attempt& attempt) {
            return attempt.task == task->id && attempt.kind == AttemptKind::agent;
        });
        facts.push_back(runs > 1 ? count_of(static_cast<std::size_t>(runs), "run") : "");
        std::ranges::transform(task->work.landed, std::back_inserter(facts), commit_span);
        std::erase(facts, "");
        const std::string body = task->body == input.work.job.body ? "" : task->body;
        const std::string request = request_text(body, task->acceptance_criteria, share / 2);
        const std::string report = as_block_quote(md_from_agent(task->report.summary, share));
        text += fmt::format("### {}\n\n{}\n\n{}{}{}{}", md_text(task->title, 160), join(facts, " · "),
                            trim(body).empty() ? "" : "Asked:\n\n", request,
                            request.empty() || report.empty() ? "" : "It said:\n\n", report);
    }
    if (tasks.size() > max_told_tasks) {
        text += fmt::format("{} more: `loops show {}`\n\n", tasks.size() - max_told_tasks, input.work.job.id);
    }
    return text;
}

/// Only commits of the job's branch count: a candidate may pass and then never land.
std::string checks_part(const SummaryInput& input) {
    Strings items;
    for (const Attempt& attempt : input.attempts) {
        const Task* task = input.work.task(attempt.task);
        if (!is_passed_check(attempt) || (task != nullptr && !has(task->work.landed, attempt.commit))) {
            continue;
        }
        const char* of_tip = attempt.kind == AttemptKind::verify ? "the last commit, from cold" : "the goal";
        const char* of_job = attempt.kind == AttemptKind::base_check ? "the base" : of_tip;
        const std::string subject = task != nullptr ? md_text(task->title, 80) : of_job;
        items.push_back(fmt::format("{} ({}) passed {}{}", commit_span(attempt.commit), subject,
                                    md_code(attempt.command),
                                    attempt.reused ? " in job " + attempt.reused->job : ""));
    }
    return md_list(items);
}

std::string verdicts_part(const SummaryInput& input, const Config& config) {
    Strings items;
    for (const Attempt& attempt : input.attempts) {
        const Role* role = config.role(attempt.role);
        const Task* task = input.work.task(attempt.task);
        const bool passed = one_of(attempt.outcome, Outcome::done, Outcome::no_change);
        if (attempt.kind == AttemptKind::agent && task != nullptr && role != nullptr &&
            role->kind == RoleKind::checker && (passed || attempt.outcome == Outcome::changes_requested)) {
            items.push_back(fmt::format("{} ({}) **{}** {}{}{}", md_text(attempt.role),
                                        md_text(task->title, 80), passed ? "passed" : "asked for changes to",
                                        commit_span(attempt.commit), attempt.summary.empty() ? "" : ": ",
                                        md_text(attempt.summary, 600)));
        }
    }
    return md_list(items);
}

std::string assumptions_part(const JobWork& work) {
    Strings items;
    for (const Task& task : work.tasks) {
        for (const std::string& assumption : task.report.assumptions) {
            items.push_back(md_text(task.title, 80) + ": " + md_text(assumption, 600));
        }
    }
    return md_list(items);
}

std::string left_out_part(const JobWork& work) {
    Strings items;
    for (const std::string& note : work.job.review.notes) {
        items.push_back(md_text(note));
    }
    for (const Task& task : work.tasks) {
        const std::string title = md_text(task.title, 80);
        if (task.state() != TaskState::done) {
            items.push_back(fmt::format("{} is **{}**{}{}", title, name_of(task.state()),
                                        task.why.reason.empty() ? "" : ": ", md_text(task.why.reason)));
        }
        for (const std::string& note : notes_of(task)) {
            items.push_back(fmt::format("{}: {}", title, md_text(note)));
        }
    }
    return md_list(items);
}

/// The summary's parts are also in the pull request, so the forge must not act on what agents wrote in it.
SummaryInput with_inert_words(SummaryInput input) {
    for (Task& task : input.work.tasks) {
        task = model::with_inert_words(std::move(task));
    }
    for (Attempt& attempt : input.attempts) {
        attempt.summary = inert_text(attempt.summary);
    }
    Job& job = input.work.job;
    job.why.reason = inert_text(job.why.reason);
    if (job.forge.issue.number != 0) { // Its author may be anyone.
        job.body = inert_text(job.body);
        for (Task& task : input.work.tasks) {
            task.body = inert_text(task.body);
        }
    }
    return input;
}

} // namespace

SummaryParts summary_parts(const SummaryInput& as_written, const Config& config) {
    const SummaryInput input = with_inert_words(as_written);
    const Job& job = input.work.job;
    return {opening_part(input, config), evidence_part(input, config.options_for(job)),
            md_section("Assumptions", assumptions_part(input.work)) +
                md_section("Left out", left_out_part(input.work)),
            md_section("What was asked", request_text(job.body, job.acceptance_criteria, 8000)) +
                md_section("What was done", tasks_part(input)) + md_section("Checks", checks_part(input)) +
                md_section("Verdicts", verdicts_part(input, config)) + figures_of(input, config)};
}

std::string summary_text(const SummaryInput& input, const Config& config) {
    const auto [standing, evidence, warnings, detail] = summary_parts(input, config);
    return fmt::format("# {}\n\n{}{}{}{}", md_text(input.work.job.title), standing,
                       md_section("Evidence", evidence), warnings, detail);
}

} // namespace loops::report
