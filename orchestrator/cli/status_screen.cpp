// The overview.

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

Line job_row(const views::JobView& view) {
    const Job& job = view.job;
    const std::string state(name_of(job.state));
    return {{job.id},
            {state, tone_of(state)},
            {report::has_graded_work(job) ? view.headline.label : "", tone_of(view.headline.grade)},
            {one_line(job.title, 50)},
            {local_time(job.changed_at), Tone::faint},
            {usd_text(view.spend.usd), Tone::faint},
            {job.review.size ? job.review.size->text() : "", Tone::faint},
            {is_finished(job.state) && has_no_changes(job) ? "no changes" : job.branch.name},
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

void print_job_why(const views::JobView& view) {
    if (view.job.why.kind != HoldKind::tasks) {
        print_why(view.job.why, 2);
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

void print_job(const views::JobView& view) {
    const Job& job = view.job;
    print_heading(job.id, report::activity(job), job.title);
    out().indented(join({view.progress, report::spend_text(view.spend, view.cap), job.branch.name}, " · "), 2,
                   Tone::faint);
    if (job.gate.awaits_approval() || (job.state == JobState::done && report::has_graded_work(job))) {
        out().indented(view.headline.sentence(), 2, tone_of(view.headline.grade));
    }
    out().indented(report::request_news(job), 2, Tone::uneasy);
    print_job_why(view);
    for (const Hold& refusal : view.refusals) {
        print_why(refusal, 2);
    }
    print_tasks(view.tasks);
    out().line();
}

void print_jobs(const std::vector<views::JobView>& jobs) {
    std::vector<Line> rows(jobs.size());
    std::ranges::transform(jobs, rows.begin(), job_row);
    out().table(rows, 0);
}

void print_status(const views::Status& status, bool daemon_runs) {
    const auto is_stopped = [](const views::JobView& view) {
        return needs_person(view.job) || std::ranges::any_of(view.tasks, [](const views::TaskView& each) {
                   return needs_person(each.task);
               });
    };
    std::vector<views::JobView> stopped;
    std::vector<views::JobView> at_work;
    std::vector<Line> ready;
    std::vector<Line> finished;
    for (const views::JobView& view : status.jobs) {
        if (is_finished(view.job.state)) {
            (is_ready_for_review(view.job) ? ready : finished).push_back(job_row(view));
        } else {
            (is_stopped(view) ? stopped : at_work).push_back(view);
        }
    }
    const auto print_rows = [](const char* heading, const std::vector<Line>& rows) {
        if (!rows.empty()) {
            out().say(heading, Tone::strong);
            out().table(rows);
            out().line();
        }
    };
    out().indented(stopped.empty() && status.unused_files.empty() ? "" : "Needs you", 0, Tone::strong);
    for (const intake::UnusedFile& file : status.unused_files) {
        print_why(file.why, 2);
        out().line();
    }
    std::ranges::for_each(stopped, print_job);
    print_rows("Ready for review", ready);
    out().indented(at_work.empty() ? "" : "At work", 0, Tone::strong);
    std::ranges::for_each(at_work, print_job);
    if (stopped.empty() && at_work.empty()) {
        out().say("No open jobs. `loops submit SPEC` or `loops add TITLE` starts one.\n");
    }
    print_rows("Finished", finished);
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

} // namespace loops::cli
