// The report of a trial.

#include "cli/screens.h"
#include "formats/yaml_text.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

using trial::TrialReport;

std::string rough_time(Duration time) {
    return time < 1min ? fmt::format("{:.1f}s", std::chrono::duration<double>(time).count())
                       : duration_text(std::chrono::round<std::chrono::seconds>(time));
}

void print_usage(const char* name, const std::string& used, const std::string& cap, bool is_close) {
    out().line({{fmt::format("  {:8}{} of {}", name, used, cap)},
                {is_close ? "  close to the cap, and an agent needs its share too" : "", Tone::uneasy}});
}

std::string counts_text(const TestCounts& tests) {
    return tests.is_known() ? fmt::format("  {}: {} passed, {} failed, {} skipped", tests.runner,
                                          tests.passed, tests.failed, tests.skipped)
                            : "";
}

void print_misses(const TrialReport& report) {
    if (!report.misses.empty()) {
        out().say("\nAlso tried:");
    }
    for (const trial::Miss& miss : report.misses) {
        out().say(fmt::format("  {}{}, from {}", one_line(miss.verify, 60),
                              miss.image.empty() ? "" : " in " + miss.image, join(miss.sources, ", ")));
        out().indented(one_line(miss.reason, 300), 4, Tone::faint);
    }
}

void print_steps(const TrialReport& report) {
    const auto steps = report.steps();
    for (const auto& [name, step] : steps) {
        if (step) {
            const bool ok = step->failure.empty();
            out().line({{fmt::format("  {:8}", name)},
                        {ok ? "ok      " : "failed  ", ok ? Tone::good : Tone::bad},
                        {rough_time(step->took)},
                        {&step == &steps.back().second ? counts_text(report.tests) : ""}});
            out().indented(step->failure, 10);
        }
    }
    out().indented(report.output, 10, Tone::faint);
    if (const Bytes disk = report.peak_disk; disk > 0) {
        const Limits& caps = report.limits;
        const Duration time = report.sandbox_time();
        out().line();
        print_usage("time", rough_time(time), duration_text(caps.timeout), report.is_near_time_cap());
        const Bytes memory = report.peak_memory;
        print_usage("memory", size_text(memory), size_text(caps.memory), report.is_near_memory_cap());
        print_usage("disk", size_text(disk), size_text(caps.disk), disk > caps.disk / 4 * 3);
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

void print_entry(const TrialReport& report) {
    const Json entry = views::entry_document(report.entry);
    if (entry.empty()) {
        if (!report.has_entry && report.fetch.failure.empty()) {
            out().write(
                "\nIt has no entry in `repos`, and no known way to run tests: try --setup and --verify.\n");
        }
        return;
    }
    if (!report.image.dockerfile.empty()) {
        out().say(fmt::format("\nFor images/{}/Dockerfile:\n", report.image.folder()));
        out().indented(report.image.dockerfile, 2);
    }
    const std::string origin = !report.drafted_by.empty() ? ", drafted by " + report.drafted_by
                               : report.sources.empty()   ? ""
                                                          : ", proposed from " + join(report.sources, ", ");
    out().say(fmt::format("\nFor {}config/loops.yaml{}:\n", report.has_entry ? "its entry in " : "", origin));
    out().say(join(formats::yaml_lines("repos", {{report.repo, entry}}), "\n"));
}

} // namespace

void print_trial(const TrialReport& report) {
    const std::string base = fmt::format(", {} at {}", report.base_branch, head(report.base, 8));
    out().say(report.repo + (report.base.empty() ? "" : base), Tone::strong);
    print_steps(report);
    if (report.spent > 0) {
        out().say(fmt::format("  {:8}{}", "model", usd_text(report.spent)));
    }
    print_misses(report);
    for (const std::string& note : report.notes) {
        out().say("Note: " + note, Tone::uneasy);
    }
    print_refusals(report);
    print_entry(report);
    if (report.strength) {
        print_strength(*report.strength);
    }
}

} // namespace loops::cli
