// The report of a trial.

#include "cli/screens.h"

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

void print_steps(const TrialReport& report) {
    for (const auto& [name, step] : report.steps()) {
        if (step) {
            const bool ok = step->failure.empty();
            out().line({{fmt::format("  {:8}", name)},
                        {ok ? "ok      " : "failed  ", ok ? Tone::good : Tone::bad},
                        {rough_time(step->took)}});
            out().indented(step->failure, 10);
        }
    }
    out().indented(report.output, 10, Tone::faint);
    if (const Bytes disk = report.peak_disk; disk > 0) {
        const Limits& caps = report.limits;
        const Duration time = report.sandbox_time();
        out().line();
        print_usage("time", rough_time(time), duration_text(caps.timeout), time > caps.timeout / 3);
        const Bytes memory = report.peak_memory;
        print_usage("memory", size_text(memory), size_text(caps.memory), memory > caps.memory / 4 * 3);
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

/// JSON's strings and lists are YAML's too.
void print_entry(const TrialReport& report) {
    const Json entry = views::document(report).at("entry");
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

} // namespace

void print_trial(const TrialReport& report) {
    const std::string base = fmt::format(", {} at {}", report.base_branch, head(report.base, 8));
    out().say(report.repo + (report.base.empty() ? "" : base), Tone::strong);
    print_steps(report);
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
