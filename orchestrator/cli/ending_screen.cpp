// What is said of a job that has stopped.

#include "cli/screens.h"
#include "report/card_text.h"

namespace loops::cli {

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
