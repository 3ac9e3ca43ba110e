#include "cli/upkeep_commands.h"

#include "base/json.h"
#include "cli/inputs.h"
#include "cli/terminal.h"
#include "commands/backup.h"
#include "commands/checkup.h"
#include "commands/gc.h"
#include "dispatcher/daemon.h"

#include <fmt/core.h>

namespace loops::cli {
namespace {

using commands::Severity;

/// Gives the worst severity.
Severity print_findings(const commands::Findings& findings, const Arguments& arguments) {
    Severity worst = Severity::ok;
    Json list = Json::array();
    for (const auto& [severity, topic, text, mend] : findings) {
        worst = std::max(worst, severity);
        list.push_back({{"severity", name_of(severity)}, {"topic", topic}, {"text", text}, {"mend", mend}});
        if (!arguments.has("--json")) {
            constexpr std::array tones{Tone::good, Tone::uneasy, Tone::bad};
            out().line(
                {{fmt::format("{:<9}", name_of(severity)), tones.at(static_cast<std::size_t>(severity))},
                 {fmt::format("{}: {}", topic, one_line(text, 600))},
                 {mend.empty() ? "" : " -> " + one_line(mend, 600), Tone::strong}});
        }
    }
    if (arguments.has("--json")) {
        out().json({{"status", name_of(worst)}, {"findings", list}});
    }
    return worst;
}

Exit health_command(const Arguments& arguments) {
    const auto findings = guarded([&] {
        const Home home = home_of(arguments);
        return commands::health(home, dispatcher::daemon_is_running(home), wall_time());
    });
    // Monitors take 0, 1 and 2 as well, warning and critical, so no failure may leave by another way.
    if (!findings) {
        const commands::Findings failure{{Severity::critical, "home", findings.error().message()}};
        return static_cast<Exit>(print_findings(failure, arguments));
    }
    return static_cast<Exit>(print_findings(*findings, arguments));
}

Exit doctor_command(const Arguments& arguments) {
    const Severity worst = print_findings(commands::doctor(home_of(arguments)), arguments);
    return worst == Severity::critical ? Exit::failure : Exit::success;
}

Exit backup_command(const Arguments& arguments) {
    const fs::path file = optional_value(arguments, "FILE");
    commands::back_up(home_of(arguments), file).value();
    if (arguments.has("--json")) {
        out().json(Json::object({{"file", fs::absolute(file).string()}}));
    }
    return Exit::success;
}

Time gc_cutoff(const Arguments& arguments, const commands::Desk& desk) {
    if (!arguments.has("--older-than")) {
        const Duration keep = desk.config().value().settings.keep_results;
        return keep == 0s ? Time{} : wall_time() - keep;
    }
    if (const auto age = parse_duration(arguments.text("--older-than"))) {
        return wall_time() - *age;
    }
    throw bad_input("--older-than takes a period, such as 7d or 12h");
}

Json gc_document(const commands::Collected& collected, bool dry_run) {
    Json document{{"dry_run", dry_run},
                  {"removed", Json::array()},
                  {"kept", Json::array()},
                  {"failures", collected.failures}};
    for (const auto& [what, size] : collected.removed) {
        document["removed"].push_back({{"what", what}, {"bytes", size}});
    }
    for (const auto& [job, why] : collected.spared) {
        document["kept"].push_back({{"job", job}, {"reason", why.reason}, {"command", why.command}});
    }
    return document;
}

void print_collected(const commands::Collected& collected, bool dry_run) {
    Bytes total = 0;
    for (const auto& [what, size] : collected.removed) {
        out().say(fmt::format("{} {}, {}", dry_run ? "would remove" : "removed", what, size_text(size)));
        total += size;
    }
    for (const auto& [job, why] : collected.spared) {
        out().say(fmt::format("kept job {}: {}{}{}", job, why.reason, why.command.empty() ? "" : " -> ",
                              why.command));
    }
    for (const std::string& failure : collected.failures) {
        err().say(failure, Tone::bad);
    }
    out().say(fmt::format("{} {}.", dry_run ? "It would free" : "Freed", size_text(total)), Tone::strong);
}

Exit gc_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    const bool dry_run = arguments.has("--dry-run");
    const auto collected =
        commands::collect_garbage(desk.home(), desk.board(), {gc_cutoff(arguments, desk), dry_run});
    desk.wake();
    if (arguments.has("--json")) {
        out().json(gc_document(collected, dry_run));
    } else {
        print_collected(collected, dry_run);
    }
    return collected.failures.empty() ? Exit::success : Exit::failure;
}

} // namespace

std::vector<Verb> upkeep_verbs() {
    const std::string group = "Look after";
    return {
        {"doctor", group, "Check the set-up, and say how to mend each fault", {}, doctor_command},
        {"health", group, "For cron: silent when well, else a line for each problem", {}, health_command},
        {"backup",
         group,
         "Copy the board while it runs",
         {{"FILE", Takes::word, "A file that does not exist yet"}},
         backup_command},
        {"gc",
         group,
         "Prune old jobs, but never unpushed or unreviewed work",
         {{"--older-than", Takes::value, "Such as 7d; else keep_results", "PERIOD"},
          {"--dry-run", Takes::nothing, "Only say what would go"}},
         gc_command},
    };
}

} // namespace loops::cli
