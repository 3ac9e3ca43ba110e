#include "cli/inputs.h"
#include "cli/screens.h"
#include "cli/spelling.h"
#include "dispatcher/daemon.h"

#include <fmt/core.h>
#include <thread>

namespace loops::cli {
namespace {

/// Prints a heading first if the chunk's source differs from that in `last_heading`.
void print_chunk(const views::LogChunk& chunk, std::string& last_heading) {
    const std::string heading = fmt::format("== {} {} {}", chunk.card, chunk.label, name_of(chunk.stream));
    if (std::exchange(last_heading, heading) != heading) {
        out().say(heading, Tone::faint);
    }
    out().write(chunk.text.ends_with('\n') ? chunk.text : chunk.text + '\n');
}

Exit status_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    present(arguments, views::status(store, arguments.has("--all")), [&](const views::Status& status) {
        print_status(status, dispatcher::daemon_is_running(store.home()));
    });
    return Exit::success;
}

Exit show_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    present(arguments, views::show(store, arguments.text("ID")), print_detail);
    return Exit::success;
}

Exit logs_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    views::LogReader reader(store, store.find(arguments.text("ID")),
                            arguments.has("--raw") ? attempts::LogForm::raw : attempts::LogForm::transcript);
    const bool follow = arguments.has("--follow");
    const bool as_json = arguments.has("--json");
    std::string last_heading;
    Json chunks = Json::array();
    const auto take = [&](const views::LogChunk& chunk) {
        if (!as_json) {
            print_chunk(chunk, last_heading);
        } else if (follow) {
            out().json(views::document(chunk), -1);
        } else {
            chunks.push_back(views::document(chunk));
        }
    };
    if (follow && !reader.card_has_stopped() && !dispatcher::daemon_is_running(store.home())) {
        say_no_daemon();
    }
    while (follow && !reader.card_has_stopped()) {
        reader.read(true, take);
        std::this_thread::sleep_for(200ms);
    }
    reader.read(false, take);
    if (as_json && !follow) {
        out().json(Json{{"logs", std::move(chunks)}});
    } else if (!as_json && last_heading.empty()) {
        err().say("No output.", Tone::faint);
    }
    return Exit::success;
}

Exit diff_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    if (arguments.has("--json")) {
        out().json(
            Json{{"patch", views::diff(store, arguments.text("ID"), std::numeric_limits<Bytes>::max())}});
        return Exit::success;
    }
    std::string unwritten;
    bool is_exact = true;
    const auto flush = [&] {
        out().write(unwritten);
        is_exact = is_exact && printable(unwritten) == unwritten;
        unwritten.clear();
    };
    // It is written file by file, because a secret that is cut in two would not be masked.
    views::read_diff(store, arguments.text("ID"), [&](std::string_view piece) {
        if (const auto next_file = piece.rfind("\ndiff --git "); next_file != std::string_view::npos) {
            unwritten += piece.substr(0, next_file + 1);
            piece.remove_prefix(next_file + 1);
            flush();
        } else if (unwritten.ends_with('\n') && piece.starts_with("diff --git ")) {
            flush();
        }
        unwritten += piece;
        return true;
    });
    if (unwritten.empty()) {
        err().say("No changes.", Tone::faint);
    }
    flush();
    if (!is_exact) {
        err().say("Bytes that are not printable were left out. The job's changes.patch in results/ is exact.",
                  Tone::uneasy);
    }
    return Exit::success;
}

Exit cost_command(const Arguments& arguments) {
    const auto period = period_of(arguments, "--since");
    Store store(home_of(arguments));
    present(arguments, views::cost(store, optional_value(arguments, "ID"), period), print_cost);
    return Exit::success;
}

} // namespace

std::vector<Verb> read_verbs() {
    return {
        {"status",
         "Show the open jobs and the latest finished ones",
         {{"--all", Takes::nothing, "List every finished job", "", "-a"}},
         status_command},
        inbox_verb(),
        {"show", "Show one card with its history", {card_word()}, show_command},
        {"logs",
         "Print what a card's sandboxes wrote",
         {card_word(),
          {"--follow", Takes::nothing, "Go on until the card stops", "", "-f"},
          {"--raw", Takes::nothing, "Print an agent's events as it wrote them"}},
         logs_command},
        {"diff", "Print a card's changes", {card_word()}, diff_command},
        {"cost",
         "Show the spend by job, role, model and day",
         {{"ID", Takes::optional_word, "Only this job or task"},
          {"--since", Takes::value, "How far back, such as 7d; else 30d, or all time for one card",
           "PERIOD"}},
         cost_command},
    };
}

} // namespace loops::cli
