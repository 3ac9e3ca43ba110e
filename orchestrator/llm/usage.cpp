#include "llm/usage.h"

#include "base/json.h"

namespace loops::llm {
namespace {

/// The last event of Responses repeats the whole reply. A longer one is cut, and so is not understood.
constexpr Bytes max_event_size = 8 * mib;
constexpr std::int64_t max_token_count = 1'000'000'000;

void append_within_event(std::string& text, std::string_view more) {
    text.append(more.substr(0, max_event_size - text.size()));
}

std::int64_t token_count(const Json& figures, std::string_view key) {
    const Json& count = member(figures, key);
    return count.is_number()
               ? static_cast<std::int64_t>(std::clamp(count.get<double>(), 0.0, double{max_token_count}))
               : 0;
}

/// Input leaves out the cache. Figures are cumulative, and a later event may omit some.
Usage messages_usage(const Json& figures, const Usage& before) {
    // With several rounds on the provider's side, the top-level figures need not cover them all.
    const auto count = [&](std::string_view key) {
        std::int64_t rounds = 0;
        for (const Json& round : member(figures, "iterations")) {
            rounds += token_count(round, key);
        }
        return std::max(token_count(figures, key), rounds);
    };
    const std::int64_t hour = std::max(
        before.cache_write_1h, token_count(member(figures, "cache_creation"), "ephemeral_1h_input_tokens"));
    const std::int64_t written =
        std::max({before.cache_write + before.cache_write_1h, count("cache_creation_input_tokens"), hour});
    return {.input = std::max(before.input, count("input_tokens")),
            .output = std::max(before.output, count("output_tokens")),
            .cache_write = written - hour,
            .cache_write_1h = hour,
            .cache_read = std::max(before.cache_read, count("cache_read_input_tokens"))};
}

/// Input includes the cache. Some servers count reasoning only in the total.
Usage openai_usage(const Json& figures, const std::string& input_key, std::string_view output_key) {
    const std::int64_t input = token_count(figures, input_key);
    const Json& details = member(figures, input_key + "_details");
    const std::int64_t read = std::min(input, token_count(details, "cached_tokens"));
    const std::int64_t written = std::min(input - read, token_count(details, "cache_write_tokens"));
    return {.input = input - read - written,
            .output =
                std::max(token_count(figures, output_key), token_count(figures, "total_tokens") - input),
            .cache_write = written,
            .cache_read = read};
}

} // namespace

void UsageReader::feed(std::string_view chunk) {
    for (auto end = chunk.find('\n'); end != std::string_view::npos; end = chunk.find('\n')) {
        append_within_event(line_, chunk.substr(0, end));
        end_line();
        chunk.remove_prefix(end + 1);
    }
    append_within_event(line_, chunk);
}

void UsageReader::finish() { feed("\n\n"); }

void UsageReader::end_line() {
    if (line_.starts_with("data:")) {
        append_within_event(data_, std::string_view(line_).substr(5));
    } else if (trim(line_).empty() && !data_.empty()) {
        if (trim(data_) == "[DONE]") {
            ended_ = true;
            final_figures_ = final_figures_ || (route_ == Route::completions && !fault_);
        } else if (const auto event = parse_json(data_)) {
            read_event(*event);
        }
        data_.clear();
    }
    line_.clear();
}

void UsageReader::read_event(const Json& event) {
    const std::string type = text_member(event, "type");
    const Json& response = member(event, "response");
    const Json& error = member(response.is_object() ? response : event, "error");
    if (!error.is_null() || type == "error") {
        fault_ = fault_of(0, error.is_null() ? event : error);
    } else if (!one_of(type, "ping", "response.created", "response.queued", "response.in_progress")) {
        begun_ = true;
    }

    const Json& holder = type == "message_start" ? member(event, "message")
                         : response.is_object()  ? response
                                                 : event;
    const Json& figures = member(holder, "usage");
    const Json& choices = member(event, "choices");
    ended_ = ended_ ||
             one_of(type, "message_stop", "response.completed", "response.incomplete", "response.failed") ||
             !member(member(event, "delta"), "stop_reason").is_null() ||
             std::ranges::any_of(
                 choices, [](const Json& choice) { return !text_member(choice, "finish_reason").empty(); });
    if (figures.is_object()) {
        read_figures(figures);
        // Some Chat servers put running figures in every chunk.
        final_figures_ = final_figures_ || ended_ || type == "message_delta";
    }
}

void UsageReader::read_whole(std::string_view body) {
    ended_ = true;
    begun_ = true;
    if (const auto reply = parse_json(body)) {
        begun_ = false;
        read_event(*reply);
    }
}

void UsageReader::read_figures(const Json& figures) {
    if (route_ == Route::completions) {
        usage_ = openai_usage(figures, "prompt_tokens", "completion_tokens");
    } else if (route_ == Route::responses) {
        usage_ = openai_usage(figures, "input_tokens", "output_tokens");
    } else {
        usage_ = messages_usage(figures, usage_);
    }
}

std::optional<Usage> UsageReader::usage() const {
    // No call is of no tokens: zeros come from a server that does not count.
    return final_figures_ && usage_.total() > 0 ? std::optional(usage_) : std::nullopt;
}

} // namespace loops::llm
