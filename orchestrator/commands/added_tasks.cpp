#include "commands/added_tasks.h"

#include "policy/changes.h"
#include "policy/graph.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

void require_room(const JobWork& work, const Settings& settings) {
    const Job& job = work.job;
    if (job.mode == Mode::loop) {
        throw bad_input(
            fmt::format("a goal loop's lead hands out its tasks: `loops comment {} TEXT` tells it", job.id));
    }
    if (job.state == JobState::cancelled) {
        throw bad_input(fmt::format("{} is cancelled", job.id));
    }
    if (job.stage < Stage::working && job.mode != Mode::pre && job.hold != JobHold::plan_approval) {
        throw bad_input(fmt::format("{} has no plan yet", job.id));
    }
    // With no task left it may be in the middle of its push.
    if (std::ranges::all_of(work.tasks, [](const Task& task) { return is_finished(task); })) {
        throw bad_input(
            fmt::format("{0} has no work left: `loops comment {0} TEXT --reopen` gives it more", job.id));
    }
    if (std::cmp_greater_equal(work.tasks.size(), settings.max_tasks)) {
        throw bad_input(fmt::format("{} has reached limits.tasks, {}", job.id, settings.max_tasks));
    }
}

Reply insert_task(Desk& desk, const JobWork& work, const TaskSpec& spec, const std::vector<TaskId>& after) {
    const Config& config = desk.config().value();
    require_room(work, config.settings);
    policy::validate_graph({spec}, Origin::spec, config).value();
    Task task = policy::make_tasks({spec}, work.job, nullptr, Origin::spec, config, [&] {
                    return desk.board().new_id();
                }).front();
    task.depends_on = after;
    desk.board().save(task, wall_time(), "added by a person");
    if (work.job.hold == JobHold::tasks) {
        desk.board().save(policy::moved(work.job, JobState::running), wall_time(), "a task was added");
    }
    return {fmt::format("Added {}, for {}.", task.id, task.role),
            {{task.id, task.title, name_of(task.state)}}};
}

Result<Reply> adding(Desk& desk, std::string_view word,
                     const std::function<Reply(const JobWork&, const CardId&)>& add) {
    return guarded([&] {
        Reply reply;
        desk.board().write([&] {
            const CardId card = desk.find(word).value();
            reply = add(desk.work(card.job), card);
        });
        desk.wake();
        return reply;
    });
}

} // namespace

Result<Reply> add_task(Desk& desk, std::string_view card, const TaskSpec& spec) {
    if (trim(spec.title).empty() || spec.title.size() + spec.body.size() > max_comment_size) {
        return bad_input("a task needs a title, and holds at most " + size_text(max_comment_size));
    }
    return adding(desk, card,
                  [&](const JobWork& work, const CardId&) { return insert_task(desk, work, spec, {}); });
}

Result<Reply> duplicate_task(Desk& desk, std::string_view card) {
    return adding(desk, card, [&](const JobWork& work, const CardId& found) {
        const Task* task = work.task(found.task);
        if (task == nullptr || task->origin == Origin::merge) {
            throw bad_input(fmt::format("{} is a job or a merge, and has no copy", found.id()));
        }
        std::vector<TaskId> after = task->parent.empty() ? task->depends_on : Strings{};
        std::erase_if(after, [&](const TaskId& id) { return work.task(id)->state == TaskState::cancelled; });
        return insert_task(desk, work,
                           {.title = task->title + " (copy)",
                            .body = task->body,
                            .assignee = task->role,
                            .priority = task->priority,
                            .acceptance_criteria = task->acceptance_criteria,
                            .files = task->files,
                            .artifacts = task->artifacts},
                           after);
    });
}

} // namespace loops::commands
