#include "cli/waiting_task_commands.h"

#include "base/json.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "commands/documents.h"
#include "commands/waiting_tasks.h"

namespace loops::cli {
namespace {

Exit print_change(const Arguments& arguments, const commands::Reply& reply) {
    if (arguments.has("--json")) {
        out().json(commands::document(reply));
    } else {
        out().say(reply.message);
    }
    return Exit::success;
}

Exit next_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    return print_change(arguments, commands::run_next(desk, arguments.text("TASK")).value());
}

Exit edit_command(const Arguments& arguments) {
    const auto given = [&](const std::string& name) {
        return arguments.has(name) ? std::optional(text_of(arguments, name)) : std::nullopt;
    };
    commands::TaskEdit edit{.title = given("--title"), .body = given("--body"), .role = given("--role")};
    if (const auto priority = given("--priority")) {
        edit.priority = commands::parse_priority(*priority).value();
    }
    commands::Desk desk(home_of(arguments));
    return print_change(arguments, commands::edit_task(desk, arguments.text("TASK"), edit).value());
}

} // namespace

std::vector<Verb> waiting_task_verbs() {
    const Parameter task{"TASK", Takes::word, "Any unique prefix of a task's id"};
    return {
        {"next", "Steer", "Put a waiting task first in line for a slot", {task}, next_command},
        {"edit",
         "Steer",
         "Change a task that has not started",
         {task,
          {"--title", Takes::value, "What to do, in a line", "TEXT"},
          {"--body", Takes::value, "The request in full; - reads stdin", "TEXT"},
          {"--role", Takes::value, "A role's name", "ROLE"},
          {"--priority", Takes::value, "low, medium, high or critical", "LEVEL"}},
         edit_command},
    };
}

} // namespace loops::cli
