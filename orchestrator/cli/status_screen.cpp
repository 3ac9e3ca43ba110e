// The overview, and a job's ending.

#include "cli/screens.h"
#include "report/card_text.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

std::string task_remark(const views::TaskView& view) {
    const Task& task = view.task;
    Strings parts;
    if (task.state() == TaskState::running) {
        parts.push_back(duration_text(std::max<Duration>(wall_time() - task.changed_at, 1s)));
    }
    if (task.tries.strikes > 0) {
        parts.push_back(count_of(static_cast<std::size_t>(task.tries.strikes), "strike"));
    }
    if (view.spend.calls > 0) {
        parts.push_back(usd_text(view.spend.usd));
    }
    return join(parts, ", ");
}

/// Prints nothing for a job that only waits for its tasks, because their own rows give the reason.
void print_job_why(const views::JobView& view) {
    if (view.job.why.kind != HoldKind::tasks) {
        print_why(view.job.why, 2);
    }
}

void print_open_job(const views::JobView& view) {
    const Job& job = view.job;
    print_heading(job.id, report::activity(job), job.title);
    out().indented(join({view.progress, report::spend_text(view.spend, view.cap), job.branch.name}, " · "), 2,
                   Tone::faint);
    if (job.gate.awaits_approval()) {
        out().indented(view.headline.sentence(), 2, Tone::uneasy);
    }
    print_job_why(view);
    for (const Hold& refusal : view.refusals) {
        print_why(refusal, 2);
    }
    print_tasks(view.tasks);
    out().line();
}

Line finished_row(const views::JobView& view) {
    const Job& job = view.job;
    const std::string state(name_of(job.state));
    return {{job.id},
            {state, tone_of(state)},
            {report::has_graded_work(job) ? view.headline.label : "", tone_of(view.headline.grade)},
            {one_line(job.title, 50)},
            {local_time(job.changed_at), Tone::faint},
            {usd_text(view.spend.usd), Tone::faint},
            {has_no_changes(job) ? "no changes" : job.branch.name},
            {job.review.archived ? "" : report::approval_command(job), Tone::strong},
            {report::left_out_text(job), Tone::uneasy},
            {job.review.unchanged ? one_line(job.why.reason, 100) : "", Tone::faint}};
}

} // namespace

void say_no_daemon() { err().say(no_daemon_warning, Tone::uneasy); }

void print_heading(const std::string& id, std::string_view state, const std::string& title) {
    out().line({{id + "  ", Tone::strong},
                {std::string(state), tone_of(state)},
                {"  " + one_line(title), Tone::strong}});
}

void print_why(const Explanation& why, std::size_t indent) {
    out().indented(why.reason, indent);
    if (!why.command.empty()) {
        out().indented("→ " + why.command, indent, Tone::strong);
    }
}

void print_tasks(const std::vector<views::TaskView>& tasks) {
    std::vector<Line> rows;
    for (const views::TaskView& view : tasks) {
        const Task& task = view.task;
        const std::string state(report::activity(task));
        rows.push_back({{task.id},
                        {state, tone_of(state)},
                        {task.role, Tone::faint},
                        {(task.parent.empty() ? "" : "↳ ") + one_line(task.title, 60)},
                        {task_remark(view), Tone::faint}});
    }
    rows = aligned(rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Task& task = tasks[i].task;
        out().line(rows[i]);
        if (needs_person(task)) {
            print_why(task.why, 10);
        } else if (!is_finished(task)) {
            out().indented(one_line(task.why.reason, 300), 10, Tone::faint);
            print_why({"", task.state() == TaskState::todo ? "" : task.why.command()}, 10);
        }
        for (const std::string& note : notes_of(task)) {
            out().indented(note, 10, Tone::faint);
        }
        for (const Hold& refusal : tasks[i].refusals) {
            if (refusal.remedy != task.why.remedy) {
                print_why(refusal, 10);
            }
        }
    }
}

void print_table(const std::string& title, const std::vector<Line>& rows) {
    if (!rows.empty()) {
        out().line();
        out().say(title, Tone::strong);
    }
    out().table(rows);
}

void print_status(const views::Status& status, bool daemon_runs) {
    if (!status.unused_files.empty()) {
        out().say("Needs you", Tone::strong);
        for (const intake::UnusedFile& file : status.unused_files) {
            print_why(file.why, 2);
        }
        out().line();
    }
    std::vector<Line> finished;
    for (const views::JobView& view : status.jobs) {
        if (is_finished(view.job.state)) {
            finished.push_back(finished_row(view));
        } else {
            print_open_job(view);
        }
    }
    if (finished.size() == status.jobs.size()) {
        out().say("No open jobs. `loops submit SPEC` or `loops add TITLE` starts one.\n");
    }
    if (!finished.empty()) {
        out().say("Finished", Tone::strong);
        out().table(finished);
        out().line();
    }
    if (!status.settings_error.empty()) {
        out().say("Some settings cannot be read: " + status.settings_error, Tone::bad);
    }
    if (status.paused) {
        print_why({"Paused: no new attempt starts.", "loops resume"}, 0);
    }
    for (const Pause& pause : status.pauses) {
        print_why({fmt::format("On hold until {}: {}", local_time(pause.until), pause.reason)}, 0);
    }
    const std::string spent = report::spend_text(status.today.spend, status.today.cap);
    out().line({daemon_runs ? Span{"The daemon is running.", Tone::faint}
                            : Span{"No daemon is running.", Tone::uneasy},
                {fmt::format(" Spent {} since {}.", spent, local_time(status.today.since)), Tone::faint}});
}

void print_evidence(const views::Detail& detail) {
    constexpr std::size_t output_lines = 12;
    const views::JobView& view = detail.job;
    if (!report::has_graded_work(view.job)) {
        return;
    }
    out().indented(view.headline.sentence(), 2, tone_of(view.headline.grade));
    for (const report::EvidencePoint& point : detail.grounds.points) {
        out().indented("- " + point.text, 2);
        out().indented(point.is_alert ? join(last_lines(point.output, output_lines), "\n") : "", 6,
                       Tone::faint);
    }
    print_why({"", report::approval_command(view.job)}, 2);
}

void print_ending(const views::Detail& detail) {
    const views::JobView& view = detail.job;
    const Job& job = view.job;
    print_heading(job.id, name_of(job.state), job.title);
    print_job_why(view);
    if (job.state == JobState::blocked) {
        auto tasks = view.tasks;
        std::erase_if(tasks, [&](const views::TaskView& entry) {
            return job.why.kind != HoldKind::plan_approval && !needs_person(entry.task);
        });
        print_tasks(tasks);
    }
    print_evidence(detail);
    std::vector<Line> rows{
        {{"progress", Tone::faint}, {view.progress}},
        {{"branch", Tone::faint}, {has_no_changes(job) ? "no changes" : job.branch.name}},
        {{"left out", Tone::faint}, {one_line(join(job.review.left_out, ", ")), Tone::uneasy}},
        {{"pull request", Tone::faint}, {job.review.pull_request_url}},
        {{"on the forge", Tone::faint}, {report::request_news(job)}},
        {{"results", Tone::faint}, {fs::exists(detail.results) ? detail.results.string() : ""}},
        {{"cost", Tone::faint}, {report::spend_text(view.spend)}}};
    std::erase_if(rows, [](const Line& row) { return row[1].text.empty(); });
    out().table(rows);
}

} // namespace loops::cli
