#include "commands/inbox.h"

#include "report/facts.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

void add_letters(std::vector<Letter>& letters, const JobView& view, const std::vector<Attempt>& messages) {
    const Job& job = view.job;
    if (needs_person(job)) {
        const bool approval = one_of(job.hold, JobHold::plan_approval, JobHold::protected_paths);
        letters.push_back({job.id,
                           approval ? LetterKind::approval : LetterKind::blocked,
                           {job.id, ""},
                           job.title,
                           job.why,
                           job.changed_at});
    } else if (job.state == JobState::done && !job.archived) {
        const std::string outcome = job.unchanged ? "It changed nothing. " + job.why.reason
                                                  : fmt::format("{}, on {}", view.progress, job.branch);
        const Explanation why{std::string(trim(outcome + '\n' + report::left_out_text(job))),
                              "loops archive " + job.id};
        letters.push_back({job.id, LetterKind::review, {job.id, ""}, job.title, why, job.changed_at});
    }
    for (const TaskView& entry : view.tasks) {
        const Task& task = entry.task;
        const CardId card{job.id, task.id};
        if (needs_person(task)) {
            letters.push_back({task.id,
                               task.hold == TaskHold::question ? LetterKind::question : LetterKind::blocked,
                               card, task.title, task.why, task.changed_at});
        }
        for (const Attempt& attempt : messages) {
            if (attempt.task == task.id && !job.archived) {
                letters.push_back({attempt.id,
                                   LetterKind::message,
                                   card,
                                   task.title,
                                   {attempt.message},
                                   attempt.finished_at});
            }
        }
    }
}

} // namespace

std::vector<Letter> inbox(Desk& desk, const Status& status) {
    std::vector<Attempt> messages = desk.board().attempts_since(wall_time() - 24h);
    std::erase_if(messages, [](const Attempt& attempt) { return attempt.message.empty(); });
    std::vector<Letter> letters;
    for (const JobView& view : status.jobs) {
        add_letters(letters, view, messages);
    }
    for (const intake::UnusedFile& file : status.unused_files) {
        letters.push_back({file.path, LetterKind::file, {}, file.path, file.why, file.since});
    }
    std::stable_sort(letters.begin(), letters.end(),
                     [](const Letter& one, const Letter& other) { return one.kind < other.kind; });
    return letters;
}

} // namespace loops::commands
