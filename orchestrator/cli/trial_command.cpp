#include "base/json.h"
#include "cli/handlers.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "commands/trial.h"
#include "formats/names.h"

#include <atomic>
#include <csignal>
#include <fmt/core.h>
#include <thread>

namespace loops::cli {
namespace {

using commands::TrialReport;
using commands::TrialStep;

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

auto named_steps(const TrialReport& report) {
    return std::array{std::pair("fetch", std::optional(report.fetch)), std::pair("push", report.push),
                      std::pair("setup", report.setup), std::pair("verify", report.verify)};
}

Duration sandbox_time(const TrialReport& report) {
    return report.setup.value_or(TrialStep{}).took + report.verify.value_or(TrialStep{}).took;
}

Json entry_document(const JobOptions& options) {
    Json entry = Json::object();
    for (const auto& [key, text] :
         {std::pair("base_branch", options.base_branch), std::pair("image", options.sandbox.image),
          std::pair("setup", options.setup), std::pair("verify", options.verify)}) {
        if (text) {
            entry[key] = *text;
        }
    }
    if (!options.allow.empty()) {
        entry["allow"] = options.allow;
    }
    return entry;
}

Json trial_document(const TrialReport& report) {
    const auto seconds = [](Duration time) { return std::chrono::duration<double>(time).count(); };
    Json document{{"passed", report.passed()},
                  {"repo", report.repo},
                  {"base_branch", report.base_branch},
                  {"base", report.base}};
    for (const auto& [name, step] : named_steps(report)) {
        document[name] = step ? Json{{"ok", step->failure.empty()},
                                     {"reason", step->failure},
                                     {"seconds", seconds(step->took)}}
                              : Json();
    }
    document["output"] = report.output;
    document["used"] = {{"seconds", seconds(sandbox_time(report))},
                        {"memory", report.peak_memory},
                        {"disk", report.peak_disk}};
    document["caps"] = {{"seconds", seconds(report.limits.timeout)},
                        {"memory", report.limits.memory},
                        {"disk", report.limits.disk}};
    document["allow"] = report.allow;
    document["refused"] = Json::array();
    for (const Incident& refusal : report.refused) {
        document["refused"].push_back({{"host", refusal.subject}, {"reason", refusal.why.reason}});
    }
    document["has_entry"] = report.has_entry;
    document["lockfiles"] = report.lockfiles;
    document["entry"] = entry_document(report.entry);
    document["notes"] = report.notes;
    return document;
}

std::string rough_time(Duration time) {
    return time < 1min ? fmt::format("{:.1f}s", std::chrono::duration<double>(time).count())
                       : duration_text(std::chrono::round<std::chrono::seconds>(time));
}

Line usage_line(const char* name, const std::string& used, const std::string& cap, bool is_close) {
    return {{fmt::format("  {:8}{} of {}", name, used, cap)},
            {is_close ? "  close to the cap, and an agent needs its share too" : "", Tone::uneasy}};
}

void print_steps(const TrialReport& report) {
    for (const auto& [name, step] : named_steps(report)) {
        if (step) {
            const bool ok = step->failure.empty();
            out().line({{fmt::format("  {:8}", name)},
                        {ok ? "ok      " : "failed  ", ok ? Tone::good : Tone::bad},
                        {rough_time(step->took)}});
            out().indented(step->failure, 10);
        }
    }
    out().indented(report.output, 10, Tone::faint);
    if (const Limits& caps = report.limits; report.peak_disk > 0) {
        const Duration time = sandbox_time(report);
        out().line();
        out().line(
            usage_line("time", rough_time(time), duration_text(caps.timeout), time > caps.timeout / 3));
        out().line(usage_line("memory", size_text(report.peak_memory), size_text(caps.memory),
                              report.peak_memory > caps.memory / 4 * 3));
        out().line(usage_line("disk", size_text(report.peak_disk), size_text(caps.disk),
                              report.peak_disk > caps.disk / 4 * 3));
    }
}

void print_refusals(const TrialReport& report) {
    if (report.refused.empty()) {
        return;
    }
    Strings hosts = report.entry.allow;
    out().line();
    for (const Incident& refusal : report.refused) {
        out().say("Refused: " + refusal.why.reason + '.', Tone::uneasy);
        hosts.push_back(refusal.subject);
    }
    out().say("If agents may reach that too, try again with --allow " + shell_word(hosts.back()) +
              ", or add to the entry:");
    out().say("    allow: " + json_text(hosts));
}

/// JSON's strings and lists are YAML's too.
void print_entry(const TrialReport& report) {
    const Json entry = entry_document(report.entry);
    if (entry.empty()) {
        if (!report.has_entry && report.fetch.failure.empty()) {
            out().write("\nIt has no entry in `repos`, and no known lockfile: try --setup and --verify.\n");
        }
        return;
    }
    const std::string source =
        report.lockfiles.empty() ? "" : ", proposed from " + join(report.lockfiles, ", ");
    out().line();
    out().say(report.has_entry ? "For its entry in config/loops.yaml:"
                               : "For config/loops.yaml" + source + ':');
    out().write(fmt::format("\nrepos:\n  {}:\n", json_text(report.repo)));
    for (const auto& [key, value] : entry.items()) {
        out().say(fmt::format("    {}: {}", key, json_text(value)));
    }
}

void print_trial(const TrialReport& report) {
    out().say(report.base.empty()
                  ? report.repo
                  : fmt::format("{}, {} at {}", report.repo, report.base_branch, head(report.base, 8)),
              Tone::strong);
    print_steps(report);
    for (const std::string& note : report.notes) {
        out().say("Note: " + note, Tone::uneasy);
    }
    print_refusals(report);
    print_entry(report);
}

} // namespace

Exit trial_command(const Arguments& arguments) {
    if (arguments.has("--shell") && arguments.has("--json")) {
        throw bad_input("--shell and --json both need stdout: give one of them");
    }
    const std::stop_source stop;
    const commands::TrialRequest request{
        .repo = optional_value(arguments, "URL"),
        .folder = fs::current_path(),
        .options = trial_options(arguments),
        .shell = arguments.has("--shell") ? std::optional(commands::Console{}) : std::nullopt,
        .say = [](const std::string& step) { err().say(step, Tone::faint); },
        .stop = stop.get_token()};
    commands::Desk desk(home_of(arguments));
    const std::jthread watcher = watch_for_interrupt(stop);
    const TrialReport report = commands::run_trial(desk, request).value();
    if (arguments.has("--json")) {
        out().json(trial_document(report));
    } else {
        print_trial(report);
    }
    return report.passed() ? Exit::success : Exit::failure;
}

} // namespace loops::cli
