#include "cli/inputs.h"
#include "cli/screens.h"
#include "cli/spelling.h"
#include "commands/operations.h"

namespace loops::cli {
namespace {

Exit print_reply(const Arguments& arguments, const Json& reply) {
    if (arguments.has("--json")) {
        out().json(reply);
        return Exit::success;
    }
    out().indented(text_member(reply, "message"), 0);
    std::vector<Line> rows;
    for (const Json& card : reply.at("changed")) {
        const std::string state = text_member(card, "state");
        rows.push_back({{text_member(card, "id")}, {state, tone_of(state)}, {text_member(card, "title")}});
    }
    out().table(rows, 0);
    return Exit::success;
}

Verb steering_verb(const char* name, std::string_view operation_name, const Strings& words = {}) {
    const commands::Operation& operation = commands::operation_named(operation_name);
    const std::vector<Parameter> parameters = parameters_of(operation, words);
    return {name, operation.summary, parameters, [&operation, parameters](const Arguments& arguments) {
                const Json inputs = inputs_of(operation, parameters, arguments);
                return print_reply(arguments, commands::perform(operation, home_of(arguments), inputs));
            }};
}

/// A person writes a figure as "$12" or "2m", and the operation takes a number.
Exit budget_command(const Arguments& arguments) {
    const Cap cap = commands::parse_cap(arguments.text("USD"), arguments.has("--tokens")).value();
    Store store(home_of(arguments));
    Json inputs{{"id", arguments.text("ID")}};
    inputs.update(cap.usd ? Json{{"usd", *cap.usd}} : Json{{"tokens", cap.tokens.value()}});
    return print_reply(arguments, commands::perform("budget", store, inputs));
}

} // namespace

std::vector<Verb> steer_verbs() {
    Verb retry = steering_verb("retry", "unblock", {"ID"});
    retry.summary = "Run a stopped card again, or end a back-off";
    return {
        steering_verb("unblock", "unblock", {"ID"}),
        retry,
        steering_verb("comment", "comment", {"ID", "TEXT"}),
        steering_verb("approve", "approve", {"JOB"}),
        steering_verb("allow", "allow", {"HOST"}),
        {"budget",
         commands::operation_named("budget").summary,
         {card_word(),
          {"USD", Takes::word, "The new total, with what is spent"},
          {"--tokens", Takes::nothing, "The figure is in tokens"}},
         budget_command},
        steering_verb("add-task", "add_task", {"JOB", "TITLE"}),
        steering_verb("duplicate", "duplicate", {"TASK"}),
        steering_verb("edit", "edit", {"TASK"}),
        steering_verb("assign", "assign", {"TASK", "ROLE"}),
        steering_verb("next", "run_next", {"TASK"}),
        steering_verb("skip", "skip", {"TASK"}),
        steering_verb("cancel", "cancel", {"ID"}),
        steering_verb("sync", "sync", {"JOB"}),
        steering_verb("archive", "archive", {"JOB"}),
        steering_verb("unarchive", "unarchive", {"JOB"}),
        steering_verb("remove", "remove", {"JOB"}),
        steering_verb("pause", "pause"),
        steering_verb("resume", "resume"),
    };
}

} // namespace loops::cli
