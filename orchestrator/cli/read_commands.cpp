#include "cli/inputs.h"
#include "cli/pager.h"
#include "cli/screens.h"
#include "cli/spelling.h"
#include "dispatcher/daemon.h"

#include <charconv>
#include <deque>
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
    views::Status status = arguments.has("JOB") ? views::status_of(store, arguments.text("JOB"))
                                                : views::status(store, arguments.has("--all"));
    present(arguments, status, [&](const views::Status& view) {
        arguments.has("JOB") ? print_job(view.jobs.front())
                             : print_status(view, dispatcher::daemon_is_running(store.home()));
    });
    return Exit::success;
}

Exit list_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    views::Status status = views::status(store, arguments.has("--all"));
    const std::string word = lower(optional_value(arguments, "--state"));
    const auto state = enum_named<JobState>(word);
    if (!word.empty() && !state) {
        const auto states = enum_names(JobState{});
        throw bad_input("--state takes one of " + join({states.begin(), states.end()}, ", "));
    }
    std::erase_if(status.jobs, [&](const views::JobView& view) { return state && view.job.state != state; });
    if (arguments.has("--json")) {
        out().json(Json::object({{"jobs", views::document(status).at("jobs")}}));
    } else {
        const Pager pager;
        print_jobs(status.jobs);
    }
    return Exit::success;
}

Exit show_command(const Arguments& arguments) {
    Store store(home_of(arguments));
    present(arguments, views::show(store, arguments.text("ID")), [](const views::Detail& detail) {
        const Pager pager;
        print_detail(detail);
    });
    return Exit::success;
}

/// Hands over only the last `lines` lines of what there is so far.
void read_end(views::LogReader& reader, const std::string& lines, bool more_to_come,
              const std::function<void(const views::LogChunk&)>& take) {
    std::size_t wanted = 0;
    if (lines.empty() || std::from_chars(lines.data(), lines.data() + lines.size(), wanted).ptr !=
                             lines.data() + lines.size()) {
        throw bad_input("--tail takes a number of lines");
    }
    std::deque<views::LogChunk> kept; // One line in each.
    reader.read(more_to_come, [&](views::LogChunk chunk) {
        for (std::string& line : last_lines(std::exchange(chunk.text, ""), wanted)) {
            kept.emplace_back(chunk).text = std::move(line) + '\n';
        }
        kept.erase(kept.begin(), kept.end() - static_cast<std::ptrdiff_t>(std::min(kept.size(), wanted)));
    });
    std::ranges::for_each(kept, take);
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
    std::optional<Pager> pager;
    if (arguments.has("--tail")) {
        read_end(reader, arguments.text("--tail"), follow, take);
    } else if (!follow && !as_json) {
        pager.emplace();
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

Exit cost_command(const Arguments& arguments) {
    const auto period = period_of(arguments, "--since");
    Store store(home_of(arguments));
    present(arguments, views::cost(store, optional_value(arguments, "ID"), period), print_cost);
    return Exit::success;
}

} // namespace

std::vector<Verb> read_verbs() {
    const Parameter all{"--all", Takes::nothing, "List every finished job", "", "-a"};
    return {
        {"status",
         "Show what needs you, the open jobs and the latest finished ones",
         {{"JOB", Takes::optional_word, "Only this job"}, all},
         status_command},
        {"list",
         "List the jobs, a line each",
         {all, {"--state", Takes::value, "Only jobs in this state", "STATE"}},
         list_command},
        inbox_verb(),
        {"show", "Show one card with its history", {card_word()}, show_command},
        {"logs",
         "Print what a card's sandboxes wrote",
         {card_word(),
          {"--follow", Takes::nothing, "Go on until the card stops", "", "-f"},
          {"--tail", Takes::value, "Only so many of the last lines", "LINES", "-n"},
          {"--raw", Takes::nothing, "Print an agent's events as it wrote them"}},
         logs_command},
        diff_verb(),
        {"cost",
         "Show the spend by job, role, model and day",
         {{"ID", Takes::optional_word, "Only this job or task"},
          {"--since", Takes::value, "How far back, such as 7d; else 30d, or all time for one card",
           "PERIOD"}},
         cost_command},
    };
}

} // namespace loops::cli
