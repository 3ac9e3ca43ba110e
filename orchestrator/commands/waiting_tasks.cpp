#include "commands/waiting_tasks.h"

namespace loops::commands {

Result<Reply> run_next(Store& store, std::string_view card) {
    return steer(store, card, "changed by a person",
                 [&](const JobWork& work, const CardId& found, Reply& reply) {
                     const Task task = policy::next_to_run(work, found.id()).value();
                     store.board().set_counter(first_in_line_counter, task.serial);
                     reply.message = "It is first in line for a slot.";
                     return policy::Steered{std::nullopt, {task}};
                 });
}

Result<Reply> edit_task(Store& store, std::string_view card, const TaskEdit& edit) {
    return steer(store, card, "changed by a person",
                 [&](const JobWork& work, const CardId& found, Reply& reply) {
                     const bool has_started = !store.attempts(found).empty();
                     const Config& config = edit.role ? store.config().value() : store.lenient_config();
                     reply.message = "Changed.";
                     return policy::edit_task(work, found.id(), edit, has_started, config);
                 });
}

Result<Priority> parse_priority(std::string_view word) {
    if (const auto priority = enum_named<Priority>(lower(trim(word)))) {
        return *priority;
    }
    return bad_input("a priority is low, medium, high or critical");
}

} // namespace loops::commands
