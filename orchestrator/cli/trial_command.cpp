#include "cli/inputs.h"
#include "cli/screens.h"
#include "formats/names.h"

#include <atomic>
#include <csignal>
#include <thread>

namespace loops::cli {
namespace {

std::atomic<bool> trial_interrupted = false;

/// Turns the first Ctrl-C into a request to stop, so that the trial can clear up.
std::jthread watch_for_interrupt(const std::stop_source& trial) {
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { trial_interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        sigaction(signal, &action, nullptr);
    }
    return std::jthread([trial = trial](const std::stop_token& over) mutable {
        while (!over.stop_requested() && !trial_interrupted) {
            std::this_thread::sleep_for(20ms);
        }
        trial.request_stop();
    });
}

JobOptions trial_options(const Arguments& arguments) {
    const auto checked = [](const std::string& flag, Result<std::string> text) {
        return text ? *text : throw bad_input(flag + ": " + text.error().message());
    };
    JobOptions options;
    if (arguments.has("--setup")) {
        options.setup = arguments.text("--setup");
    }
    if (arguments.has("--verify")) {
        options.verify = arguments.text("--verify");
    }
    if (arguments.has("--image")) {
        options.sandbox.image = checked("--image", formats::image_name(optional_value(arguments, "--image")));
    }
    if (arguments.has("--base")) {
        options.base_branch = checked("--base", formats::branch_name(optional_value(arguments, "--base")));
    }
    for (const std::string& host : arguments.all("--allow")) {
        options.allow.push_back(checked("--allow", formats::allow_pattern(host)));
    }
    return options;
}

Exit trial_command(const Arguments& arguments) {
    if (arguments.has("--shell") && arguments.has("--json")) {
        throw bad_input("--shell and --json both need stdout: give one of them");
    }
    const std::stop_source stop;
    const trial::TrialRequest request{.repo = optional_value(arguments, "URL"),
                                      .folder = fs::current_path(),
                                      .options = trial_options(arguments),
                                      .shell = arguments.has("--shell") ? std::optional(attempts::Console{})
                                                                        : std::nullopt,
                                      .say = [](const std::string& step) { err().say(step, Tone::faint); },
                                      .stop = stop.get_token()};
    Store store(home_of(arguments));
    const std::jthread watcher = watch_for_interrupt(stop);
    const auto report = trial::run_trial(store, request);
    present(arguments, report, print_trial);
    return report.passed() ? Exit::success : Exit::failure;
}

} // namespace

Verb trial_verb() {
    return {"trial",
            "Try a repository's fetch, push, setup and verify, with no model",
            {{"URL", Takes::word, "Any URL or path that git accepts"},
             {"--setup", Takes::value, "In place of the repository's own", "COMMAND"},
             {"--verify", Takes::value, "In place of the repository's own", "COMMAND"},
             {"--image", Takes::value, "The sandbox's image", "IMAGE"},
             {"--base", Takes::value, "The branch to try", "BRANCH"},
             {"--allow", Takes::values, "A host that is not public; may be repeated", "HOST"},
             {"--shell", Takes::nothing, "After setup, open a shell in place of verify"}},
            trial_command};
}

} // namespace loops::cli
