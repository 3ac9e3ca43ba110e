#include "cli/inputs.h"
#include "cli/screens.h"
#include "dispatcher/daemon.h"
#include "upkeep/backup.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

using upkeep::Severity;

void print_findings(const upkeep::Findings& findings) {
    constexpr std::array tones{Tone::good, Tone::uneasy, Tone::bad};
    for (const auto& [severity, topic, text, mend] : findings) {
        out().line({{fmt::format("{:<9}", name_of(severity)), tones.at(static_cast<std::size_t>(severity))},
                    {fmt::format("{}: {}", topic, one_line(text, 600))},
                    {mend.empty() ? "" : " -> " + one_line(mend, 600), Tone::strong}});
    }
}

Exit health_command(const Arguments& arguments) {
    const auto checked = guarded([&] {
        const Home home = home_of(arguments);
        return upkeep::health(home, dispatcher::daemon_is_running(home), wall_time());
    });
    // Monitors read the exit codes 0, 1 and 2 as ok, warning and critical, so a failure becomes a finding.
    const auto findings =
        checked ? *checked : upkeep::Findings{{Severity::critical, "home", checked.error().message()}};
    present(arguments, findings, print_findings);
    return static_cast<Exit>(upkeep::worst_of(findings));
}

Exit doctor_command(const Arguments& arguments) {
    const upkeep::Findings findings = upkeep::doctor(
        home_of(arguments), arguments.has("--no-calls") ? upkeep::Calls::none : upkeep::Calls::each_model);
    present(arguments, findings, print_findings);
    return upkeep::worst_of(findings) == Severity::critical ? Exit::failure : Exit::success;
}

Exit backup_command(const Arguments& arguments) {
    const fs::path file = optional_value(arguments, "FILE");
    upkeep::back_up(home_of(arguments), file);
    if (arguments.has("--json")) {
        out().json(Json::object({{"file", fs::absolute(file).string()}}));
    }
    return Exit::success;
}

Time gc_cutoff(const Arguments& arguments, const Store& store) {
    if (const auto age = period_of(arguments, "--older-than")) {
        return wall_time() - *age;
    }
    const Duration keep = store.config().value().settings.keep_results;
    return keep == 0s ? Time{} : wall_time() - keep;
}

void print_collected(const upkeep::Collected& collected) {
    const bool dry_run = collected.dry_run;
    Bytes total = 0;
    for (const auto& [what, size] : collected.removed) {
        out().say(fmt::format("{} {}, {}", dry_run ? "would remove" : "removed", what, size_text(size)));
        total += size;
    }
    for (const auto& [job, why] : collected.spared) {
        out().say("kept job " + job + ": " + why.reason + (why.command.empty() ? "" : " -> " + why.command));
    }
    for (const std::string& failure : collected.failures) {
        err().say(failure, Tone::bad);
    }
    out().say(fmt::format("{} {}.", dry_run ? "It would free" : "Freed", size_text(total)), Tone::strong);
}

Exit gc_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    const auto collected = upkeep::collect_garbage(store.home(), store.lenient_config(), store.board(),
                                                   {gc_cutoff(arguments, store), arguments.has("--dry-run")});
    store.wake();
    present(arguments, collected, print_collected);
    return collected.failures.empty() ? Exit::success : Exit::failure;
}

} // namespace

std::vector<Verb> upkeep_verbs() {
    return {
        {"doctor",
         "Check the set-up, and say how to mend each fault",
         {{"--no-calls", Takes::nothing, "Leave out the one tiny call to each model"}},
         doctor_command},
        {"health", "For cron: silent when well, else a line for each problem", {}, health_command},
        {"backup",
         "Copy the board and the unpushed work while it runs",
         {{"FILE", Takes::word, "A file that does not exist yet"}},
         backup_command},
        {"gc",
         "Prune old jobs, but never unpushed or unreviewed work",
         {{"--older-than", Takes::value, "Such as 7d; else keep_results", "PERIOD"},
          {"--dry-run", Takes::nothing, "Only say what would go"}},
         gc_command},
    };
}

} // namespace loops::cli
