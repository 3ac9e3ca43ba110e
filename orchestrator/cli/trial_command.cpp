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

/// Empty without --strength.
std::optional<Duration> strength_time_limit(const Arguments& arguments) {
    if (!arguments.has("--strength")) {
        if (arguments.has("--time-limit")) {
            throw bad_input("--time-limit limits --strength: give both, or neither");
        }
        return std::nullopt;
    }
    if (arguments.has("--shell")) {
        throw bad_input("--strength measures `verify`, which --shell does not run: give one of them");
    }
    const auto limit =
        arguments.has("--time-limit") ? parse_duration(arguments.text("--time-limit")) : Duration(10min);
    if (!limit || *limit <= 0s) {
        throw bad_input("--time-limit takes a time above zero with its unit, such as 90s or 30m");
    }
    return limit;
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
                                      .strength = strength_time_limit(arguments),
                                      .say = [](const std::string& step) { err().say(step, Tone::faint); },
                                      .stop = stop.get_token()};
    Store store(home_of(arguments));
    const std::jthread watcher = watch_for_interrupt(stop);
    const auto report = trial::run_trial(store, request);
    present(arguments, report, print_trial);
    request.heed_stop(); // What --strength had found by then has been shown.
    return report.passed() ? Exit::success : Exit::failure;
}

} // namespace

Verb trial_verb() {
    return {
        "trial",
        "Try a repository's fetch, push, setup and verify, with no model",
        {{"URL", Takes::word, "Any URL or path that git accepts"},
         {"--setup", Takes::value, "In place of the repository's own", "COMMAND"},
         {"--verify", Takes::value, "In place of the repository's own", "COMMAND"},
         {"--image", Takes::value, "The sandbox's image", "IMAGE"},
         {"--base", Takes::value, "The branch to try", "BRANCH"},
         {"--allow", Takes::values, "A host that is not public; may be repeated", "HOST"},
         {"--shell", Takes::nothing, "After setup, open a shell in place of verify"},
         {"--strength", Takes::nothing, "Undo pieces of recent commits, and count those that verify notices"},
         {"--time-limit", Takes::value, "For --strength; else 10m", "DURATION"}},
        trial_command};
}

} // namespace loops::cli
