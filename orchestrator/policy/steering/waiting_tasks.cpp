#include "policy/steering/steering.h"

#include "policy/schedule/role_choice.h"
#include "policy/steering/parts.h"

namespace loops::policy {
namespace {

constexpr Bytes max_edited_body = 1 * mib;

void check_edit(const TaskEdit& edit) {
    if (!edit.title && !edit.body && !edit.role && !edit.priority) {
        throw bad_input("there is nothing to change: give a title, a body, a role or a priority");
    }
    if (edit.title && (single_spaced(*edit.title).empty() || edit.title->size() > max_title_size)) {
        throw bad_input(fmt::format("a title has from 1 to {} bytes", max_title_size));
    }
    if (edit.body && edit.body->size() > max_edited_body) {
        throw bad_input("the body is larger than the limit of " + size_text(max_edited_body));
    }
}

} // namespace

Steered edit_task(const JobWork& work, const std::string& id, const TaskEdit& edit, bool has_started,
                  const Config& config) {
    const Task& found = steerable_task(work, id);
    if (has_started) {
        throw bad_input(fmt::format("{0} has started: `loops comment {0} TEXT` leaves it guidance", id));
    }
    check_edit(edit);
    Steered steered{std::nullopt, {found}};
    if (const std::string role = lower(trim(edit.role.value_or(found.role))); role != found.role) {
        require_role(role, config).value();
        steered = assign(work, id, role);
    }
    Task& task = steered.tasks.front();
    task.title = edit.title ? single_spaced(*edit.title) : task.title;
    lay_over(task.body, edit.body);
    lay_over(task.priority, edit.priority);
    return steered;
}

Task next_to_run(const JobWork& work, const std::string& id) {
    Task task = steerable_task(work, id);
    if (!one_of(task.state(), TaskState::ready, TaskState::crashed)) {
        throw bad_input(fmt::format("{0} is {1}, and does not wait for a slot: see `loops show {0}`", id,
                                    name_of(task.state())));
    }
    task.not_before = {};
    return task;
}

} // namespace loops::policy
