#include "base/json.h"
#include "base/secrets.h"
#include "board/ledger.h"
#include "commands/operation_parts.h"
#include "report/pages.h"
#include "views/documents.h"

#include <fmt/core.h>
#include <span>

namespace loops::commands {
namespace {

constexpr std::size_t most_listed_attempts = 5000;

std::optional<Duration> given_period(const Json& given) {
    const std::string text = text_member(given, "since");
    const auto period = parse_duration(text);
    if (!text.empty() && !period) {
        throw bad_input("since: expected a period, such as 7d or 12h");
    }
    return period;
}

CardId given_scope(Store& store, const Json& given) {
    return text_member(given, "card").empty() ? CardId{} : given_card(store, given, "card");
}

Attempt given_attempt(Store& store, const Json& given) {
    auto attempt = store.board().attempt(AttemptId(text_member(given, "id")));
    if (!attempt) {
        throw Error("there is no attempt " + one_line(text_member(given, "id"), 60), ErrorKind::not_found);
    }
    return std::move(*attempt);
}

std::vector<Attempt> attempts_in(Store& store, const CardId& scope, Time since) {
    return scope.job.empty() ? store.board().attempts_since(std::max(since, Time{})) : store.attempts(scope);
}

/// The titles of attempts' cards, each read once.
class CardTitles {
public:
    explicit CardTitles(board::Board& board) : board_(board) {}

    const std::string& of(const Attempt& attempt) {
        const auto [entry, is_new] = titles_.try_emplace(attempt.card());
        if (is_new) {
            entry->second = attempt.task.empty() ? board_.job(attempt.job).value_or(Job{}).title
                                                 : board_.task(attempt.task).value_or(Task{}).title;
        }
        return entry->second;
    }

private:
    board::Board& board_;
    std::map<std::string, std::string> titles_;
};

Json status_operation(Store& store, const Json& given) {
    views::Status view = views::status(store, given.value("all", false));
    view.settings_error = views::sendable(view.settings_error);
    return views::document(view);
}

Json show_operation(Store& store, const Json& given) {
    return views::document(views::show(store, given_card(store, given).id()));
}

Json summary_operation(Store& store, const Json& given) {
    const Job job = store.work(given_card(store, given).job).job;
    return Json::object(
        {{"markdown", report::job_summary(store.board(), store.home(), store.lenient_config(), job)}});
}

Json logs_operation(Store& store, const Json& given) {
    const std::size_t size = given_count(given, "bytes", 16 * kib, 1 * mib);
    std::string text;
    bool truncated = false;
    views::LogReader(store, given_card(store, given)).read(false, [&](const views::LogChunk& chunk) {
        text += fmt::format("== {} {} {} ==\n{}", chunk.card, chunk.label, name_of(chunk.stream), chunk.text);
        text += text.ends_with('\n') ? "" : "\n";
        truncated = truncated || text.size() > size;
        text = std::string(tail(text, size));
    });
    return {{"text", text}, {"truncated", truncated}};
}

Json attempts_operation(Store& store, const Json& given) {
    auto attempts =
        attempts_in(store, given_scope(store, given), wall_time() - given_period(given).value_or(24h));
    CardTitles titles(store.board());
    Json list = Json::array();
    for (const Attempt& attempt : std::span(attempts).last(std::min(attempts.size(), most_listed_attempts))) {
        Json& entry = list.emplace_back(views::document(attempt));
        entry["title"] = titles.of(attempt);
        entry["cost_usd"] = board::Ledger(store.board())
                                .settled({.job = attempt.job, .task = attempt.task, .attempt = attempt.id})
                                .usd;
    }
    return {{"attempts", std::move(list)}, {"slots", store.lenient_config().settings.max_parallel}};
}

Json log_operation(Store& store, const Json& given) {
    const auto stream = enum_named<attempts::LogStream>(given.value("stream", "stdout"));
    if (!stream) {
        throw bad_input("stream: expected setup, stdout or stderr");
    }
    const attempts::LogPiece piece = attempts::read_log(
        store, given_attempt(store, given),
        {.stream = *stream,
         .form = given.value("raw", false) ? attempts::LogForm::raw : attempts::LogForm::transcript,
         .offset = given.value("offset", Bytes{0})});
    return {{"text", piece.text}, {"next", piece.next}, {"size", piece.size}, {"done", piece.done}};
}

Json context_operation(Store& store, const Json& given) {
    const Attempt attempt = given_attempt(store, given);
    return {{"context", attempts::given_file(store.home(), attempt, "context.json")},
            {"prompt", attempts::given_file(store.home(), attempt, "prompt.md")}};
}

Json search_operation(Store& store, const Json& given) {
    const std::string text = text_member(given, "q");
    if (text.size() > 800) {
        throw bad_input("q: the limit is 800 bytes");
    }
    const auto attempts = attempts_in(store, given_scope(store, given), Time{});
    const attempts::LogMatches found =
        attempts::search_logs(store, attempts, text, given_count(given, "limit", 200, 1000));
    CardTitles titles(store.board());
    Json list = Json::array();
    for (const attempts::LogMatch& match : found.matches) {
        const Attempt& attempt = *match.attempt;
        list.push_back({{"attempt", attempt.id},
                        {"job", attempt.job},
                        {"card", attempt.card()},
                        {"title", titles.of(attempt)},
                        {"role", attempt.role},
                        {"label", attempt.label()},
                        {"stream", name_of(match.stream)},
                        {"line", match.line},
                        {"text", match.text},
                        {"at", iso_time(attempt.started_at)}});
    }
    return {{"matches", std::move(list)}, {"truncated", found.truncated}};
}

Json cost_operation(Store& store, const Json& given) {
    return views::document(views::cost(store, given_scope(store, given).id(), given_period(given)));
}

} // namespace

std::vector<Operation> reading_operations() {
    using enum InputType;
    const Input card = card_input();
    const Input scope{"card", "Only this job or task"};
    const Input since{"since", "How far back, such as 7d or 12h"};
    const Input attempt{"id", "An attempt's id", text, true};
    const Input bytes{"bytes", "The most to give", whole};
    return {
        operation(
            "status",
            "The open and the latest finished jobs, with their tasks. `reason` says why a card is not moving",
            Impact::reads, {{"all", "Every finished job", flag}}, status_operation),
        operation("show",
                  "A job or task in detail: its request, any question, comments, attempts and history",
                  Impact::reads, {card}, show_operation),
        operation("summary", "A job's summary for review, in Markdown", Impact::reads, {card},
                  summary_operation),
        operation("logs", "The end of what a card's sandboxes wrote", Impact::reads, {card, bytes},
                  logs_operation),
        operation("attempts", "Attempts, oldest first", Impact::reads, {scope, since}, attempts_operation),
        operation("log", "A piece of an attempt's log", Impact::reads,
                  {attempt,
                   {"stream", "setup, stdout or stderr"},
                   {"offset", "Where to start", whole},
                   {"raw", "Not as a transcript", flag}},
                  log_operation),
        operation("context", "What an attempt was given", Impact::reads, {attempt}, context_operation),
        operation("search_logs", "The lines of logs that hold a text, latest first", Impact::reads,
                  {{"q", "Plain text, in any letter case"}, scope, {"limit", "The most lines", whole}},
                  search_operation),
        operation("cost", "The spend by job, role, model and day", Impact::reads, {scope, since},
                  cost_operation),
    };
}

} // namespace loops::commands
