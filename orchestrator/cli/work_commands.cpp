#include "base/json.h"
#include "cli/handlers.h"
#include "cli/inputs.h"
#include "cli/screens.h"
#include "cli/waiting.h"
#include "commands/documents.h"
#include "dispatcher/daemon.h"

#include <fmt/core.h>
#include <unistd.h>

namespace loops::cli {
namespace {

Exit print_new_job(const Arguments& arguments, const commands::Desk& desk, const JobId& id) {
    if (arguments.has("--json")) {
        out().json(Json{{"id", id}});
    } else {
        out().say(id);
    }
    // Only for a person: a script that takes both streams still gets the id alone.
    if (isatty(STDERR_FILENO) != 0 && !dispatcher::daemon_is_running(desk.home())) {
        say_no_daemon();
    }
    return Exit::success;
}

Exit await_and_print(const Arguments& arguments, commands::Desk& desk, const JobId& id,
                     WithoutDaemon choice) {
    const auto detail = await_job(desk, id, choice);
    const JobState state = detail.job.job.state;
    try {
        if (arguments.has("--json")) {
            out().json(commands::document(detail));
        } else {
            print_ending(detail);
        }
    } catch (const ReaderGone&) { // NOLINT(bugprone-empty-catch): the exit code must still tell the ending.
    }
    if (!is_finished(state)) {
        return Exit::needs_person;
    }
    return state == JobState::done ? Exit::success : Exit::failure;
}

} // namespace

Exit check_command(const Arguments& arguments) {
    const auto checked = commands::check(home_of(arguments), spec_text_of(arguments)).value();
    if (arguments.has("--json")) {
        out().json(commands::document(checked));
        return Exit::success;
    }
    for (const std::string& warning : checked.warnings) {
        err().say("warning: " + warning, Tone::uneasy);
    }
    const Spec& spec = checked.spec;
    out().line({{"ok", Tone::good},
                {fmt::format(": {} ({}{})", one_line(spec.title), name_of(spec.mode),
                             spec.tasks.empty() ? "" : ", " + count_of(spec.tasks.size(), "task"))}});
    return Exit::success;
}

Exit submit_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    return print_new_job(arguments, desk, commands::submit(desk, spec_text_of(arguments)).value());
}

Exit add_command(const Arguments& arguments) {
    if (arguments.text("TITLE") == "-" && arguments.text("--body") == "-") {
        throw bad_input("stdin can give the title or the body, not both");
    }
    const commands::Request request{.title = std::string(trim(text_of(arguments, "TITLE"))),
                                    .body = text_of(arguments, "--body"),
                                    .repo = optional_value(arguments, "--repo"),
                                    .base_branch = optional_value(arguments, "--base"),
                                    .role = optional_value(arguments, "--role"),
                                    .name = optional_value(arguments, "--name"),
                                    .priority = optional_value(arguments, "--priority"),
                                    .setup = optional_value(arguments, "--setup"),
                                    .verify = optional_value(arguments, "--verify"),
                                    .until = optional_value(arguments, "--until"),
                                    .after = arguments.all("--after")};
    commands::Desk desk(home_of(arguments));
    return print_new_job(arguments, desk, commands::add(desk, request, fs::current_path()).value());
}

Exit run_spec_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    return await_and_print(arguments, desk, commands::submit(desk, spec_text_of(arguments)).value(),
                           WithoutDaemon::dispatch);
}

Exit wait_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    const commands::CardId card = desk.find(arguments.text("JOB")).value();
    if (!card.task.empty()) {
        throw bad_input(fmt::format(
            "{0} is a task: `loops wait {1}` waits for its job, and `loops logs {0} -f` follows it",
            card.task, card.job));
    }
    return await_and_print(arguments, desk, card.job, WithoutDaemon::keep_waiting);
}

} // namespace loops::cli
