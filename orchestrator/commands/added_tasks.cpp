#include "commands/added_tasks.h"

#include "policy/changes.h"
#include "policy/schedule/new_tasks.h"
#include "policy/steering/waiting_tasks.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

constexpr const char* added_note = "a task was added by a person";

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

Task new_task(Store& store, const JobWork& work, const TaskSpec& spec) {
    const Config& config = store.config().value();
    require_room(work, config.settings);
    policy::validate_graph({spec}, Origin::spec, config).value();
    const auto new_id = [&] { return store.board().new_id(); };
    return policy::make_tasks({spec}, work.job, nullptr, Origin::spec, config, new_id).front();
}

policy::Steered with_task(const JobWork& work, const Task& task, Reply& reply) {
    reply.message = fmt::format("Added {}, for {}.", task.id, task.role);
    policy::Steered steered{std::nullopt, {task}};
    if (work.job.hold == JobHold::tasks) {
        steered.job = policy::moved(work.job, JobState::running);
    }
    return steered;
}

} // namespace

Result<Reply> add_task(Store& store, std::string_view card, const TaskSpec& spec) {
    return steer(store, card, added_note, [&](const JobWork& work, const CardId&, Reply& reply) {
        if (trim(spec.title).empty()) {
            throw bad_input("the title is empty");
        }
        const Task task = new_task(store, work, spec);
        // Its text is held to the rules of an edit.
        const auto tidied =
            policy::edit_task({work.job, {task}}, task.id, {.title = task.title, .body = task.body}, false,
                              store.lenient_config());
        return with_task(work, tidied->tasks.front(), reply);
    });
}

Result<Reply> duplicate_task(Store& store, std::string_view card) {
    return steer(store, card, added_note, [&](const JobWork& work, const CardId& found, Reply& reply) {
        const Task* task = work.task(found.task);
        if (task == nullptr || task->origin == Origin::merge) {
            throw bad_input(fmt::format("{} is a job or a merge, and has no copy", found.id()));
        }
        // The copy has no parent, so it cannot depend on its original's siblings.
        for (const TaskId& sibling : task->parent.empty() ? Strings{} : task->depends_on) {
            if (!is_finished(*work.task(sibling))) {
                throw bad_input(fmt::format("{} waits for {}: copy it once that is done", task->id, sibling));
            }
        }
        const std::string mark = " (copy)";
        Task copy = new_task(store, work,
                             {.title = std::string(head(task->title, max_title_size - mark.size())) + mark,
                              .body = task->body,
                              .assignee = task->role,
                              .priority = task->priority,
                              .acceptance_criteria = task->acceptance_criteria,
                              .files = task->files,
                              .artifacts = task->artifacts});
        copy.depends_on = task->parent.empty() ? task->depends_on : Strings{};
        std::erase_if(copy.depends_on,
                      [&](const TaskId& id) { return work.task(id)->state == TaskState::cancelled; });
        return with_task(work, copy, reply);
    });
}

} // namespace loops::commands
