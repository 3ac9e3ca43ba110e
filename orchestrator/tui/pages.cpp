#include "tui/pages.h"

#include "report/card_text.h"

#include <fmt/core.h>

namespace loops::tui {
namespace {

void add_section(Page& page, const std::string& heading, const std::string& text, int width) {
    if (!trim(text).empty()) {
        page.insert(page.end(), {Line{}, Line{{heading, Tone::accent}}});
        add_text(page, text, width);
    }
}

void add_why(Page& page, const Explanation& why, int width) {
    add_text(page, why.reason, width, Tone::uneasy);
    add_text(page, why.command, width, Tone::faint);
}

void add_opening(Page& page, const auto& card, const Strings& facts, const std::vector<Hold>& refusals,
                 int width) {
    add_text(page, card.title, width, Tone::strong);
    add_text(page, fmt::format("{} · {} · {}", card.id, report::activity(card), join(facts, " · ")), width,
             Tone::faint);
    add_why(page, card.why, width);
    for (const Hold& refusal : refusals) {
        add_why(page, refusal, width);
    }
}

void add_task_facts(Page& page, const views::TaskView& view, int width) {
    const Task& task = view.task;
    Strings facts{task.role.empty() ? "no role" : task.role,
                  fmt::format("{} priority", name_of(task.priority)),
                  report::spend_text(view.spend, task.cap)};
    if (!task.depends_on.empty()) {
        facts.push_back("after " + join(task.depends_on, ", "));
    }
    add_opening(page, task, facts, view.refusals, width);
    add_section(page, "Summary", contains(task.why.reason, task.report.summary) ? "" : task.report.summary,
                width);
    add_section(page, "Request", task.body, width);
    add_section(page, "Acceptance criteria", join(task.acceptance_criteria, "\n"), width);
    add_section(page, "Assumptions", join(task.report.assumptions, "\n"), width);
    add_section(page, "Notes", join(notes_of(task), "\n"), width);
}

void add_evidence(Page& page, const views::JobView& view, const report::Grounds& grounds, int width) {
    constexpr std::size_t output_lines = 12;
    page.emplace_back();
    add_text(page, view.headline.sentence(), width, tone_of(view.headline.grade));
    for (const report::EvidencePoint& point : grounds.points) {
        add_text(page, "- " + point.text, width, point.is_alert ? Tone::uneasy : Tone::plain);
        add_text(page, point.is_alert ? join(last_lines(point.output, output_lines), "\n") : "", width,
                 Tone::faint);
    }
    add_text(page, report::approval_command(view.job), width, Tone::faint);
}

void add_job_facts(Page& page, const views::JobView& view, const report::Grounds& grounds, int width) {
    const Job& job = view.job;
    add_opening(page, job, {view.progress, report::spend_text(view.spend, view.cap)}, view.refusals, width);
    if (report::has_graded_work(job)) {
        add_evidence(page, view, grounds, width);
    }
    add_section(page, "Branch", job.branch.name + (job.repo.empty() ? "" : " in " + job.repo), width);
    add_section(page, "Pull request",
                std::string(trim(job.review.pull_request_url + '\n' + report::request_news(job))), width);
    add_section(page, "Request", job.body, width);
    add_section(page, "Notes", join(job.review.notes, "\n"), width);
    add_section(page, "Left out", join(job.review.left_out, "\n"), width);
}

Span health_of(const Task& lead, const LoopOptions& loop) {
    if (is_finished(lead)) {
        return {std::string(name_of(lead.state())), tone_of(name_of(lead.state()))};
    }
    if (needs_person(lead)) {
        return {lead.why.kind == HoldKind::rounds ? "stuck" : "stopped", Tone::bad};
    }
    if (const int idle = lead.lead.value().idle_iterations; idle > 0) {
        return {"no progress in " + count_of(static_cast<std::size_t>(idle), "iteration"), Tone::uneasy};
    }
    const bool is_long = loop.soft_budget > 0 && lead.latest_run > loop.soft_budget;
    return is_long ? Span{"past its soft budget", Tone::uneasy} : Span{"healthy", Tone::good};
}

/// Markdown's backslashes before punctuation would only be noise here.
std::string unescaped(std::string_view markdown) {
    std::string text;
    for (std::size_t at = 0; at < markdown.size(); ++at) {
        const bool escapes = markdown[at] == '\\' && at + 1 < markdown.size() &&
                             std::ispunct(static_cast<unsigned char>(markdown[at + 1])) != 0;
        text += markdown[escapes ? ++at : at];
    }
    return text;
}

} // namespace

void add_text(Page& page, std::string_view text, int width, Tone tone) {
    for (std::string& row : wrapped(text, width)) {
        page.push_back({{std::move(row), tone}});
    }
}

Page card_page(const views::Detail& detail, int width) {
    Page page;
    if (detail.task) {
        add_task_facts(page, *detail.task, width);
    } else {
        add_job_facts(page, detail.job, detail.grounds, width);
    }
    Strings comments;
    Strings attempts;
    Strings history;
    for (const Comment& comment : detail.comments) {
        comments.push_back(
            fmt::format("{} {}: {}", local_time(comment.at, "%a %H:%M"), comment.author, comment.body));
    }
    for (const Attempt& attempt : detail.attempts) {
        attempts.push_back(fmt::format("{} {} {}", attempt.label(),
                                       attempt.is_live() ? name_of(attempt.state) : name_of(attempt.outcome),
                                       attempt.reason));
    }
    for (const HistoryEntry& entry : detail.history) {
        history.push_back(
            fmt::format("{} {:9} {}", local_time(entry.at, "%a %H:%M"), entry.to, entry.reason));
    }
    add_section(page, "Comments", join(comments, "\n"), width);
    for (const Attempt& attempt : detail.attempts) {
        add_section(page, "Message from " + attempt.label(), attempt.message, width);
    }
    add_section(page, "Attempts", join(attempts, "\n"), width);
    add_section(page, "History", join(history, "\n"), width);
    return page;
}

Page diff_page(const std::vector<views::ChangedFile>& files, const views::Diff& diff, int width) {
    const std::string_view patch = diff.patch;
    Page page;
    if (diff.is_live) {
        add_text(page, "Its agent is still at work.", width, Tone::uneasy);
    }
    for (const views::ChangedFile& file : diff.is_live ? std::vector<views::ChangedFile>{} : files) {
        add_text(page, fmt::format("{:>12}  {}", views::size_of_change(file), one_line(file.change.path)),
                 width, file.fold == landing::Fold::none ? Tone::accent : Tone::faint);
    }
    page.resize(page.size() + (page.empty() ? 0 : 1));
    for (const std::string& line : split(head(patch, max_shown_patch), '\n')) {
        add_text(page, line, width, patch_tone(line));
    }
    if (patch.size() > max_shown_patch) {
        add_text(page, "The rest is left out: `loops diff` prints it all.", width, Tone::uneasy);
    }
    return page;
}

Page loop_page(const views::JobView& job, std::string_view log, int width) {
    Page page;
    const LoopOptions& loop = job.job.loop;
    for (const views::TaskView& view : job.tasks) {
        if (const Task& lead = view.task; lead.lead && lead.state() != TaskState::cancelled) {
            // A run is counted on the card once it has ended.
            const int iteration = lead.latest_run + (lead.step() == Step::agent ? 1 : 0);
            const std::string limit =
                loop.max_iterations > 0 ? fmt::format(" of {}", loop.max_iterations) : "";
            page.push_back(
                {{fmt::format("Iteration {}{} · ", iteration, limit), Tone::strong}, health_of(lead, loop)});
            add_text(page, fmt::format("Profile {} · promise: {}", loop.profile, loop.completion_promise),
                     width, Tone::faint);
            add_why(page, lead.why, width);
        }
    }
    for (const std::string& line : split(log, '\n')) {
        if (line.starts_with("## ")) {
            page.insert(page.end(), {Line{}, Line{{line.substr(3), Tone::accent}}});
        } else if (!line.starts_with("# ")) {
            add_text(page, unescaped(line), width);
        }
    }
    return page;
}

Page help_page() {
    Page page;
    const auto add = [&](const std::string& keys, std::string_view help) {
        page.push_back({{fitted(keys, 22), Tone::accent}, {std::string(help)}});
    };
    add("↑ ↓  k j", "Move, or scroll");
    add("← →  h l  Tab", "Go to another pane; Enter goes in, Esc comes back");
    add("PgUp PgDn  ^U ^D", "Move by a page");
    add("Home End  g G", "Go to the top or the end; at its end a log is followed");
    add("1 2 3 4", "Open the card, the log, the diff or the goal loop");
    add("[ ]", "Show an earlier or a later attempt's log");
    add("{ }", "Go to the previous or the next file of a diff");
    add("n N", "Go to the next or the previous match");
    add("z", "Give the open tab the whole screen");
    add("/", "Type a command; Tab completes, ^J starts a new line");
    page.emplace_back();
    for (const TopCommand& command : top_commands()) {
        add(fmt::format("{}  /{} {}", command.key == 0 ? ' ' : static_cast<char>(command.key), command.name,
                        command.argument),
            command.help);
    }
    return page;
}

} // namespace loops::tui
