#include "commands/waiting_tasks.h"

namespace loops::commands {
namespace {

/// Saves what `decide` gives, in one transaction with its reading.
Result<Reply> change_waiting(Desk& desk, std::string_view word, const std::string& message,
                             const std::function<policy::Steered(const CardId&)>& decide) {
    return guarded([&] {
        Reply reply{.message = message};
        const auto save = [&](const auto& card) {
            desk.board().save(card, wall_time(), "changed by a person");
            reply.changed.push_back({card.id, card.title, name_of(card.state)});
        };
        desk.board().write([&] {
            const policy::Steered steered = decide(desk.find(word).value());
            std::ranges::for_each(steered.tasks, save);
            if (steered.job) {
                save(*steered.job);
            }
        });
        desk.wake();
        return reply;
    });
}

} // namespace

Result<Reply> run_next(Desk& desk, std::string_view card) {
    return change_waiting(desk, card, "It is first in line for a slot.", [&](const CardId& found) {
        const Task task = policy::next_to_run(desk.work(found.job), found.id()).value();
        desk.board().set_counter(first_in_line_counter, task.serial);
        return policy::Steered{std::nullopt, {task}};
    });
}

Result<Reply> edit_task(Desk& desk, std::string_view card, const TaskEdit& edit) {
    return change_waiting(desk, card, "Changed.", [&](const CardId& found) {
        const bool has_started = !desk.board().attempts(found.job, found.task).empty();
        const Config& config = edit.role ? desk.config().value() : desk.lenient_config();
        return policy::edit_task(desk.work(found.job), found.id(), edit, has_started, config).value();
    });
}

Result<Priority> parse_priority(std::string_view word) {
    if (const auto priority = enum_named<Priority>(lower(trim(word)))) {
        return *priority;
    }
    return bad_input("a priority is low, medium, high or critical");
}

} // namespace loops::commands
