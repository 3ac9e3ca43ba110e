#include "base/json.h"
#include "cli/handlers.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "commands/documents.h"

namespace loops::cli {
namespace {

/// Calls a steering command with `values` after the desk, and prints its reply.
Exit steer_with(const Arguments& arguments, const auto& command, const auto&... values) {
    commands::Desk desk(home_of(arguments));
    const commands::Reply reply = command(desk, values...).value();
    if (arguments.has("--json")) {
        out().json(commands::document(reply));
        return Exit::success;
    }
    out().indented(reply.message, 0);
    std::vector<Line> rows;
    rows.reserve(reply.changed.size());
    for (const commands::ChangedCard& card : reply.changed) {
        rows.push_back({{card.id}, {std::string(card.state), tone_of(card.state)}, {card.title}});
    }
    for (const Line& row : aligned(rows, 0)) {
        out().line(row);
    }
    return Exit::success;
}

} // namespace

Exit retry_command(const Arguments& arguments) {
    return steer_with(arguments, commands::retry, arguments.text("ID"), text_of(arguments, "--message"));
}

Exit comment_command(const Arguments& arguments) {
    return steer_with(arguments, arguments.has("--reopen") ? commands::reopen : commands::comment,
                      arguments.text("ID"), text_of(arguments, "TEXT"));
}

Exit sync_command(const Arguments& arguments) {
    return steer_with(arguments, commands::sync, arguments.text("JOB"));
}

Exit archive_command(const Arguments& arguments) {
    return steer_with(arguments, commands::archive, arguments.text("JOB"));
}

Exit skip_command(const Arguments& arguments) {
    return steer_with(arguments, commands::skip, arguments.text("TASK"));
}

Exit cancel_command(const Arguments& arguments) {
    return steer_with(arguments, commands::cancel, arguments.text("ID"));
}

Exit assign_command(const Arguments& arguments) {
    return steer_with(arguments, commands::assign, arguments.text("TASK"), arguments.text("ROLE"));
}

Exit approve_command(const Arguments& arguments) {
    return steer_with(arguments, commands::approve, arguments.text("JOB"));
}

Exit allow_command(const Arguments& arguments) {
    return steer_with(arguments, commands::allow, arguments.text("HOST"), optional_value(arguments, "--job"));
}

Exit budget_command(const Arguments& arguments) {
    return steer_with(arguments, commands::budget, arguments.text("ID"),
                      commands::parse_cap(arguments.text("USD"), arguments.has("--tokens")).value());
}

Exit pause_command(const Arguments& arguments) { return steer_with(arguments, commands::set_paused, true); }

Exit resume_command(const Arguments& arguments) { return steer_with(arguments, commands::set_paused, false); }

} // namespace loops::cli
