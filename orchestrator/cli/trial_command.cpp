#include "cli/inputs.h"
#include "cli/interrupt.h"
#include "cli/screens.h"
#include "cli/typed_line.h"
#include "commands/settings_editor.h"
#include "formats/names.h"

#include <charconv>
#include <cmath>
#include <thread>

namespace loops::cli {
namespace {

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

/// Zero without --save, so that a plain trial spends nothing.
Usd drafting_budget(const Arguments& arguments) {
    if (!arguments.has("--save")) {
        if (arguments.has("--budget") || arguments.has("--yes")) {
            throw bad_input("--budget and --yes belong to --save: add that");
        }
        return 0;
    }
    if (arguments.has("--shell")) {
        throw bad_input("--save needs `verify` to pass, which --shell does not run: give one of them");
    }
    const std::string text = arguments.has("--budget") ? arguments.text("--budget") : "1";
    const char* const end = text.data() + text.size();
    Usd budget = -1;
    if (std::from_chars(text.data() + (text.starts_with('$') ? 1 : 0), end, budget).ptr != end ||
        !std::isfinite(budget) || budget < 0) {
        throw bad_input("--budget takes an amount in dollars, such as 0.50, or 0 for no model");
    }
    return budget;
}

bool is_confirmed(const Arguments& arguments, const trial::TrialRequest& request,
                  const std::string& question) {
    if (arguments.has("--yes")) {
        return true;
    }
    // The entry must have been shown to whoever answers.
    if (arguments.has("--json") || !is_on_terminal()) {
        return false;
    }
    const auto line = typed_line('\n' + question + " [y/N] ", Echo::on, request.stop);
    request.heed_stop();
    return one_of(lower(trim(line.value_or(""))), "y", "yes");
}

/// The error says why it was not saved.
Result<void> save_if_fit(const Arguments& arguments, const trial::TrialRequest& request, const Store& store,
                         const trial::TrialReport& report) {
    if (!report.may_be_saved()) {
        return Error(report.passed() ? report.shortfall() : "the trial did not pass");
    }
    if (const std::string doubt = report.doubt();
        !doubt.empty() && !is_confirmed(arguments, request, "It passes, but " + doubt + ". Save it?")) {
        return Error(doubt + ". If the entry is right, paste it, or run again with --yes");
    }
    return guarded([&] {
        request.heed_stop();
        commands::save_entry(store.home(), report);
        store.wake();
    });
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
                                      .is_for_saving = arguments.has("--save"),
                                      .budget = drafting_budget(arguments),
                                      .say = [](const std::string& step) { err().say(step, Tone::faint); },
                                      .stop = stop.get_token()};
    Store store(home_of(arguments));
    const std::jthread watcher = watch_for_interrupt(stop);
    auto report = trial::run_trial(store, request);
    if (!arguments.has("--json")) {
        print_trial(report);
    }
    const Result<void> saved =
        request.is_for_saving ? save_if_fit(arguments, request, store, report) : Result<void>();
    report.saved = request.is_for_saving && saved;
    present(arguments, report, [](const trial::TrialReport& shown) {
        out().write(shown.saved ? "\nSaved. Jobs on this repository now use it.\n" : "");
    });
    request.heed_stop(); // What --strength had found by then has been shown.
    if (!saved) {
        throw Error("nothing was saved: " + saved.error().message());
    }
    return report.passed() ? Exit::success : Exit::failure;
}

} // namespace

Verb trial_verb() {
    return {
        "trial",
        "Find out how to run a repository's tests, try that, and with --save keep it",
        {{"URL", Takes::word, "Any URL or path that git accepts"},
         {"--save", Takes::nothing, "Write the entry into config/loops.yaml, if its tests pass"},
         {"--yes", Takes::nothing, "Save without asking, even a model's draft"},
         {"--budget", Takes::value, "For a model, if --save finds nothing that passes; else 1", "USD"},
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
