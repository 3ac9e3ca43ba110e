#include "base/json.h"
#include "cli/handlers.h"
#include "cli/inputs.h"
#include "cli/screens.h"
#include "commands/documents.h"
#include "dispatcher/daemon.h"

#include <fmt/core.h>
#include <thread>

namespace loops::cli {
namespace {

/// Prints chunks of logs, with a heading wherever the source changes.
class LogPrinter {
public:
    void operator()(const commands::LogChunk& chunk) {
        const std::string heading =
            fmt::format("== {} {} {}", chunk.card, chunk.label, name_of(chunk.stream));
        if (std::exchange(heading_, heading) != heading) {
            out().say(heading, Tone::faint);
        }
        out().write(chunk.text.ends_with('\n') ? chunk.text : chunk.text + '\n');
    }

    [[nodiscard]] bool printed_any() const { return !heading_.empty(); }

private:
    std::string heading_;
};

} // namespace

Exit status_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    const auto status = commands::status(desk, arguments.has("--all")).value();
    if (arguments.has("--json")) {
        out().json(commands::document(status));
    } else {
        print_status(status, dispatcher::daemon_is_running(desk.home()));
    }
    return Exit::success;
}

Exit show_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    const auto detail = commands::show(desk, arguments.text("ID")).value();
    if (arguments.has("--json")) {
        out().json(commands::document(detail));
    } else {
        print_detail(detail);
    }
    return Exit::success;
}

Exit logs_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    commands::LogReader reader(desk, desk.find(arguments.text("ID")).value(),
                               arguments.has("--raw") ? commands::LogForm::raw
                                                      : commands::LogForm::transcript);
    const bool follow = arguments.has("--follow");
    const bool as_json = arguments.has("--json");
    LogPrinter printer;
    Json chunks = Json::array();
    const auto take = [&](const commands::LogChunk& chunk) {
        if (!as_json) {
            printer(chunk);
        } else if (follow) {
            out().json(commands::document(chunk), -1);
        } else {
            chunks.push_back(commands::document(chunk));
        }
    };
    if (follow && !reader.card_has_stopped() && !dispatcher::daemon_is_running(desk.home())) {
        say_no_daemon();
    }
    while (follow && !reader.card_has_stopped()) {
        reader.read(true, take);
        std::this_thread::sleep_for(200ms);
    }
    reader.read(false, take);
    if (as_json && !follow) {
        out().json(Json{{"logs", std::move(chunks)}});
    } else if (!as_json && !printer.printed_any()) {
        err().say("No output.", Tone::faint);
    }
    return Exit::success;
}

Exit diff_command(const Arguments& arguments) {
    commands::Desk desk(home_of(arguments));
    const std::string patch = commands::diff(desk, arguments.text("ID")).value();
    if (arguments.has("--json")) {
        out().json(Json{{"patch", patch}});
        return Exit::success;
    }
    out().write(patch);
    if (patch.empty()) {
        err().say("No changes.", Tone::faint);
    } else if (printable(patch) != patch) {
        err().say("Bytes that are not printable were left out. The job's changes.patch in results/ is exact.",
                  Tone::uneasy);
    }
    return Exit::success;
}

Exit cost_command(const Arguments& arguments) {
    const auto period = parse_duration(arguments.text("--since"));
    if (arguments.has("--since") && !period) {
        throw bad_input("--since takes a period with its unit, such as 12h or 7d");
    }
    commands::Desk desk(home_of(arguments));
    const auto cost = commands::cost(desk, optional_value(arguments, "ID"), period).value();
    if (arguments.has("--json")) {
        out().json(commands::document(cost));
    } else {
        print_cost(cost);
    }
    return Exit::success;
}

} // namespace loops::cli
