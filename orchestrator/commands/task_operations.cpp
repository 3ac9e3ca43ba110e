// The operations that add tasks, and change those that wait.

#include "base/json.h"
#include "commands/operation_parts.h"
#include "policy/schedule/role_choice.h"
#include "policy/steering/steering.h"

#include <fmt/core.h>

namespace loops::commands {
namespace {

constexpr const char* changed_note = "changed by a person";

std::optional<Priority> given_priority(const Json& given) {
    const auto word = given_text(given, "priority");
    const auto priority = word ? enum_named<Priority>(lower(trim(*word))) : std::nullopt;
    if (word && !priority) {
        throw bad_input("a priority is low, medium, high or critical");
    }
    return priority;
}

Json assign_operation(Store& store, const Json& given) {
    return steer(store, given, "a role was assigned",
                 [&](const JobWork& work, const CardId& card, Reply& reply) {
                     const std::string role = lower(trim(text_member(given, "role")));
                     policy::require_role(role, store.config().value()).value();
                     auto steered = policy::assign(work, card.id(), role);
                     reply.message = fmt::format("Its role is now {}.", role);
                     if (needs_person(steered.tasks.at(0))) {
                         reply.message += fmt::format(" `loops retry {}` runs it.", card.task);
                     }
                     return steered;
                 });
}

Json run_next_operation(Store& store, const Json& given) {
    return steer(store, given, changed_note, [&](const JobWork& work, const CardId& card, Reply& reply) {
        const Task task = policy::next_to_run(work, card.id());
        store.board().put_first_in_line(task);
        reply.message = "It is first in line for a slot.";
        return policy::Steered{std::nullopt, {task}};
    });
}

Json edit_operation(Store& store, const Json& given) {
    const policy::TaskEdit edit{given_text(given, "title"), given_text(given, "body"),
                                given_text(given, "role"), given_priority(given)};
    return steer(store, given, changed_note, [&](const JobWork& work, const CardId& card, Reply& reply) {
        reply.message = "Changed.";
        return policy::edit_task(work, card.id(), edit, !store.attempts(card).empty(),
                                 edit.role ? store.config().value() : store.lenient_config());
    });
}

/// Copies the given task if there is no `spec`.
Json add_to_job(Store& store, const Json& given, const std::optional<TaskSpec>& spec) {
    return steer(store, given, "a task was added by a person",
                 [&](const JobWork& work, const CardId& card, Reply& reply) {
                     const TaskId id(store.board().new_id());
                     const Config& config = store.config().value();
                     auto steered = spec ? policy::add_task(work, *spec, id, config)
                                         : policy::duplicate_task(work, card.id(), id, config);
                     reply.message = fmt::format("Added {}, for {}.", id, steered.tasks.front().role);
                     return steered;
                 });
}

Json add_task_operation(Store& store, const Json& given) {
    return add_to_job(store, given,
                      TaskSpec{text_member(given, "title"), text_member(given, "body"),
                               text_member(given, "role"), given_priority(given)});
}

Json duplicate_operation(Store& store, const Json& given) { return add_to_job(store, given, std::nullopt); }

} // namespace

std::vector<Operation> task_operations() {
    using enum Impact;
    const Input task = task_input();
    const Input role{"role", "A role's name"};
    return {
        operation("assign", "Give a task another role", changes, {task, needed(role)}, assign_operation),
        operation("run_next", "Put a waiting task first in line for a slot", changes, {task},
                  run_next_operation),
        operation("edit", "Change a task that has not started", destroys,
                  {task, title_input(), body_input(), role, priority_input()}, edit_operation),
        operation("add_task", "Add a task to a job that has work left", changes,
                  {job_input(), needed(title_input()), body_input(), role, priority_input()},
                  add_task_operation),
        operation("duplicate", "Add a copy of a task to its job", changes, {task}, duplicate_operation),
    };
}

} // namespace loops::commands
