#include "policy/steering/steering.h"

#include "policy/changes.h"
#include "policy/schedule/new_tasks.h"

#include <fmt/core.h>

namespace loops::policy {

Result<void> require_room_for_task(const JobWork& work, const Settings& settings) {
    const Job& job = work.job;
    if (job.mode == Mode::loop) {
        return bad_input(
            fmt::format("a goal loop's lead hands out its tasks: `loops comment {} TEXT` tells it", job.id));
    }
    if (job.state == JobState::cancelled) {
        return bad_input(fmt::format("{} is cancelled", job.id));
    }
    if (!is_at_work(job.stage) && job.mode != Mode::pre && job.why.kind != HoldKind::plan_approval) {
        return bad_input(fmt::format("{} has no plan yet", job.id));
    }
    // A job with no task left may be in the middle of its push.
    if (std::ranges::all_of(work.tasks, [](const Task& task) { return is_finished(task); })) {
        return bad_input(
            fmt::format("{0} has no work left: `loops comment {0} TEXT --reopen` gives it more", job.id));
    }
    if (std::cmp_greater_equal(work.tasks.size(), settings.max_tasks)) {
        return bad_input(fmt::format("{} has reached limits.tasks, {}", job.id, settings.max_tasks));
    }
    return {};
}

Steered add_task(const JobWork& work, const TaskSpec& spec, const TaskId& id, const Config& config) {
    if (trim(spec.title).empty()) {
        throw bad_input("the title is empty");
    }

    require_room_for_task(work, config.settings).value();
    validate_graph({spec}, Origin::spec, config).value();
    const auto tasks = make_tasks({spec}, work.job, nullptr, Origin::spec, config, [&] { return id; });
    // Its text is held to the rules of an edit.
    Steered steered =
        edit_task({work.job, tasks}, id, {.title = spec.title, .body = spec.body}, false, config);
    if (work.job.why.kind == HoldKind::tasks) {
        steered.job = moved(work.job, JobState::running);
    }
    return steered;
}

Steered duplicate_task(const JobWork& work, const std::string& original, const TaskId& id,
                       const Config& config) {
    const Task* task = work.task(TaskId(original));
    if (task == nullptr || task->origin == Origin::merge) {
        throw bad_input(fmt::format("{} is a job or a merge, and has no copy", original));
    }
    std::vector<TaskId> needs;
    for (const TaskId& need : task->depends_on) {
        // The copy has no parent, so it cannot depend on its original's siblings.
        if (!task->parent.empty() && !is_finished(*work.task(need))) {
            throw bad_input(fmt::format("{} waits for {}: copy it once that is done", task->id, need));
        }
        if (task->parent.empty() && work.task(need)->state() != TaskState::cancelled) {
            needs.push_back(need);
        }
    }
    const std::string mark = " (copy)";
    const std::string title = std::string(head(task->title, max_title_size - mark.size())) + mark;
    const TaskSpec copy{
        title,       task->body,     task->role, task->priority, {}, task->acceptance_criteria,
        task->files, task->artifacts};
    Steered steered = add_task(work, copy, id, config);
    steered.tasks.front().depends_on = needs;
    return steered;
}

} // namespace loops::policy
