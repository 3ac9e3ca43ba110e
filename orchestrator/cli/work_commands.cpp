#include "cli/inputs.h"
#include "cli/screens.h"
#include "cli/spelling.h"
#include "cli/waiting.h"
#include "dispatcher/daemon.h"
#include "report/card_text.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace loops::cli {
namespace {

/// As in `id=$(loops add ... 2>&1)`, which must get the id alone.
bool is_stderr_captured_with_stdout() {
    struct stat output{};
    struct stat errors{};
    return isatty(STDERR_FILENO) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           fstat(STDERR_FILENO, &errors) == 0 && output.st_dev == errors.st_dev &&
           output.st_ino == errors.st_ino;
}

void warn_if_unchecked(Store& store, const JobId& id) {
    const Job job = store.board().job(id).value_or(Job{});
    const std::string advice = report::advice_for_unchecked(job, store.lenient_config().options_for(job));
    if (!advice.empty() && !is_stderr_captured_with_stdout()) {
        err().say("Nothing will check this job's work. " + advice, Tone::uneasy);
    }
}

Exit print_new_job(const Arguments& arguments, Store& store, const JobId& id) {
    if (arguments.has("--json")) {
        out().json(Json{{"id", id}});
    } else {
        out().say(id);
    }
    warn_if_unchecked(store, id);
    // The warning goes only to a terminal, so a script that takes both streams still gets the id alone.
    if (isatty(STDERR_FILENO) != 0 && !dispatcher::daemon_is_running(store.home())) {
        say_no_daemon();
    }
    return Exit::success;
}

Exit await_and_print(const Arguments& arguments, Store& store, const JobId& id, WithoutDaemon choice) {
    const auto detail = await_job(store, id, choice);
    const JobState state = detail.job.job.state;
    try {
        present(arguments, detail, print_ending);
    } catch (const ReaderGone&) { // NOLINT(bugprone-empty-catch): the exit code must still tell the ending.
    }
    if (!is_finished(state)) {
        return Exit::needs_person;
    }
    return state == JobState::done ? Exit::success : Exit::failure;
}

void print_checked(const intake::CheckedSpec& checked) {
    for (const std::string& warning : checked.warnings) {
        err().say("warning: " + warning, Tone::uneasy);
    }
    const Spec& spec = checked.spec;
    out().line({{"ok", Tone::good},
                {fmt::format(": {} ({}{})", one_line(spec.title), name_of(spec.mode),
                             spec.tasks.empty() ? "" : ", " + count_of(spec.tasks.size(), "task"))}});
    if (checked.options.compose_file) {
        out().say("services from " + *checked.options.compose_file + ", as it is on the base");
    }
    for (const Service& service : checked.options.services) {
        if (!service.is_off && !service.image.empty()) {
            out().say(fmt::format("service {}: {}, {}", service.name, service.image,
                                  size_text(memory_of(service))));
        }
    }
}

Exit check_command(const Arguments& arguments) {
    present(arguments, commands::check(home_of(arguments), spec_text_of(arguments)), print_checked);
    return Exit::success;
}

Exit submit_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    return print_new_job(arguments, store, commands::submit(store, spec_text_of(arguments)));
}

/// This bypasses `perform`, which would resolve a relative path from the home and not the current folder.
Verb adding_verb() {
    const commands::Operation& operation = commands::operation_named("add");
    const std::vector<Parameter> parameters = parameters_of(operation, {"TITLE"});
    return {"add", operation.summary, parameters, [&operation, parameters](const Arguments& arguments) {
                const Json fields = inputs_of(operation, parameters, arguments);
                Store store(home_of(arguments));
                return print_new_job(arguments, store, commands::add(store, fields, fs::current_path()));
            }};
}

Exit run_spec_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    return await_and_print(arguments, store, commands::submit(store, spec_text_of(arguments)),
                           WithoutDaemon::dispatch);
}

Exit wait_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    const CardId card = store.find(arguments.text("JOB"));
    if (!card.task.empty()) {
        throw bad_input(fmt::format(
            "{0} is a task: `loops wait {1}` waits for its job, and `loops logs {0} -f` follows it",
            card.task, card.job));
    }
    return await_and_print(arguments, store, card.job, WithoutDaemon::keep_waiting);
}

} // namespace

std::vector<Verb> work_verbs() {
    const Parameter spec{"SPEC", Takes::word, "A JSON, YAML or Markdown file, or - for stdin"};
    return {
        {"check", commands::operation_named("check").summary, {spec}, check_command},
        {"submit", commands::operation_named("submit").summary, {spec}, submit_command},
        adding_verb(),
        {"run", "Submit a spec and wait, dispatching if no daemon runs", {spec}, run_spec_command},
        {"wait",
         "Wait until a job ends or needs a person",
         {{"JOB", Takes::word, "Any unique prefix of a job's id, or its name"}},
         wait_command},
    };
}

} // namespace loops::cli
