#include "views/inbox.h"

#include "report/card_text.h"

#include <fmt/core.h>

namespace loops::views {
namespace {

void add_items(std::vector<InboxItem>& items, const JobView& view, const std::vector<Attempt>& messages) {
    const Job& job = view.job;
    if (needs_person(job)) {
        const bool approval = one_of(job.why.kind, HoldKind::plan_approval, HoldKind::protected_paths);
        const InboxKind kind = approval ? InboxKind::approval : InboxKind::blocked;
        items.push_back({job.id, kind, {job.id, ""}, job.title, job.why, job.changed_at});
    } else if (job.state == JobState::done && !job.review.archived) {
        const std::string outcome =
            job.review.unchanged
                ? "It changed nothing. " + job.why.reason
                : fmt::format("{}\n{}, on {}", view.headline.sentence(), view.progress, job.branch.name);
        const std::string approval = report::approval_command(job);
        Strings lines{std::string(trim(outcome)), job.review.pull_request_url, report::request_news(job),
                      report::left_out_text(job)};
        std::erase(lines, "");
        const Explanation why{join(lines, "\n"), approval.empty() ? "loops diff " + job.id : approval};
        items.push_back({job.id,
                         approval.empty() ? InboxKind::review : InboxKind::approval,
                         {job.id, ""},
                         job.title,
                         why,
                         job.changed_at});
    }
    for (const TaskView& entry : view.tasks) {
        const Task& task = entry.task;
        const CardId card{job.id, task.id};
        if (needs_person(task)) {
            items.push_back({task.id,
                             task.why.kind == HoldKind::question ? InboxKind::question : InboxKind::blocked,
                             card, task.title, task.why, task.changed_at});
        }
        for (const Attempt& attempt : messages) {
            if (attempt.task == task.id && !job.review.archived) {
                const Explanation message{attempt.message};
                items.push_back(
                    {attempt.id, InboxKind::message, card, task.title, message, attempt.finished_at});
            }
        }
    }
}

} // namespace

std::vector<InboxItem> inbox(Store& store, const Status& status) {
    std::vector<Attempt> messages = store.board().attempts_since(wall_time() - 24h);
    std::erase_if(messages, [](const Attempt& attempt) { return attempt.message.empty(); });
    std::vector<InboxItem> items;
    for (const JobView& view : status.jobs) {
        add_items(items, view, messages);
    }
    for (const intake::UnusedFile& file : status.unused_files) {
        items.push_back({file.path, InboxKind::file, {}, file.path, file.why, file.since});
    }
    std::stable_sort(items.begin(), items.end(),
                     [](const InboxItem& one, const InboxItem& other) { return one.kind < other.kind; });
    return items;
}

} // namespace loops::views
