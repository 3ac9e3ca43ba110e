// What a live attempt adds to the board: its start, and its notes.

#include "policy/attempt/outcome.h"
#include "policy/gate/landing_outcome.h"

#include <fmt/core.h>
#include <span>

namespace loops::policy {

void note_preparation(Task& task, const Preparation& preparation) {
    note_conflicts(task, preparation.conflicts);
    std::ranges::copy_if(preparation.notes, std::back_inserter(task.report.notes),
                         [&](const std::string& note) { return !has(task.report.notes, note); });
}

Changes after_start(const Facts& facts, const AttemptId& id, const Preparation& preparation,
                    Duration time_limit) {
    Changes changes;
    const Attempt* starting = facts.attempt(id);
    if (starting == nullptr || starting->state != AttemptState::starting) {
        return changes;
    }
    Attempt& attempt = changes.attempts.emplace_back(*starting);
    attempt.state = AttemptState::running;
    attempt.deadline = facts.now + time_limit;
    attempt.time_limit = time_limit;
    lay_over(attempt.command, preparation.command);
    if (const JobWork* work = facts.job(attempt.job);
        work != nullptr && !(preparation.conflicts.empty() && preparation.notes.empty())) {
        Task task = *work->task(attempt.task);
        note_preparation(task, preparation);
        changes.save(std::move(task));
    }
    return changes;
}

Changes after_notes(const Facts& facts, const AttemptId& id, const Strings& notes) {
    Changes changes;
    const Attempt* attempt = facts.attempt(id);
    const JobWork* work = attempt == nullptr ? nullptr : facts.job(attempt->job);
    if (work == nullptr || !attempt->is_live() || std::ssize(notes) <= attempt->notes_passed) {
        return changes;
    }
    const Task& task = *work->task(attempt->task);
    const std::string author = fmt::format("task {} ({})", task.id, task.role);
    for (const std::string& note :
         std::span(notes).subspan(static_cast<std::size_t>(attempt->notes_passed))) {
        for (const Task& sibling : work->tasks) {
            if (sibling.parent == task.parent && sibling.id != task.id && !is_finished(sibling)) {
                changes.comments.push_back(
                    {.job = task.job, .task = sibling.id, .author = author, .body = note, .at = facts.now});
            }
        }
    }
    changes.attempts.emplace_back(*attempt).notes_passed = static_cast<int>(notes.size());
    return changes;
}

} // namespace loops::policy
