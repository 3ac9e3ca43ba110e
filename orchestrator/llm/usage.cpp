#include "llm/usage.h"

#include "base/json.h"

namespace loops::llm {
namespace {

constexpr std::int64_t max_token_count = 1'000'000'000;

/// False for what only keeps a connection alive, and for JSON that is no part of a model's reply.
bool is_from_the_model(const Json& event) {
    const std::string type = text_member(event, "type");
    return member(event, "content").is_array() || member(event, "output").is_array() ||
           !member(event, event.contains("choices") ? "choices" : "usage").empty() ||
           type.starts_with("message_") || type.starts_with("content_block_") ||
           (type.starts_with("response.") &&
            !one_of(type, "response.created", "response.queued", "response.in_progress"));
}

std::optional<Usd> reported_cost(const Json& figures) {
    const Json& own = member(figures, "cost");
    // With the user's own key for the model's maker, `cost` is only OpenRouter's fee.
    const Json& makers = member(member(figures, "cost_details"), "upstream_inference_cost");
    if (!own.is_number()) {
        return std::nullopt;
    }
    const bool has_own_key = member(figures, "is_byok") == true && makers.is_number();
    return std::max(0.0, own.get<Usd>() + (has_own_key ? makers.get<Usd>() : 0));
}

std::int64_t token_count(const Json& figures, std::string_view key) {
    const Json& count = member(figures, key);
    const double number = count.is_number() ? count.get<double>() : 0;
    return static_cast<std::int64_t>(std::clamp(number, 0.0, double{max_token_count}));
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
    const std::int64_t read = std::min(input, std::max(token_count(details, "cached_tokens"),
                                                       token_count(figures, "prompt_cache_hit_tokens")));
    const std::int64_t written = std::min(input - read, token_count(details, "cache_write_tokens"));
    const std::int64_t kept_long =
        std::min(written, token_count(member(details, "cache_write_tokens_details"), "ttl_12h_tokens"));
    return {.input = input - read - written,
            .output =
                std::max(token_count(figures, output_key), token_count(figures, "total_tokens") - input),
            .cache_write = written - kept_long,
            .cache_write_1h = kept_long,
            .cache_read = read};
}

} // namespace

void UsageReader::feed(std::string_view chunk) {
    splitter_.feed(chunk, std::bind_front(&UsageReader::read_data, this));
}

void UsageReader::finish() { splitter_.finish(std::bind_front(&UsageReader::read_data, this)); }

void UsageReader::read_data(std::string_view data) {
    if (data == end_of_stream) {
        ended_ = true;
        final_figures_ = final_figures_ || (route_ == Route::completions && !fault_);
    } else if (const auto event = parse_json(data)) {
        read_event(*event);
    }
}

void UsageReader::read_event(const Json& event) {
    const std::string type = text_member(event, "type");
    const Json& response = member(event, "response");
    refusal_.read(event);
    if (const Json error = error_in(event); !error.is_null()) {
        fault_ = fault_of(0, error);
    } else if (is_from_the_model(event)) {
        ++events_;
    }
    const Json& holder = response.is_object() ? response : event;
    const Json& figures = member(type == "message_start" ? member(event, "message") : holder, "usage");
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
    if (const auto reply = parse_json(body)) {
        ended_ = true;
        read_event(*reply);
    } else {
        // A server that streams does not always say so in its content type.
        feed(body);
        finish();
    }
}

void UsageReader::read_figures(const Json& figures) {
    cost_ = reported_cost(figures);
    if (route_ == Route::completions) {
        usage_ = openai_usage(figures, "prompt_tokens", "completion_tokens");
    } else if (route_ == Route::responses) {
        usage_ = openai_usage(figures, "input_tokens", "output_tokens");
    } else {
        usage_ = messages_usage(figures, usage_);
    }
}

Usage UsageReader::usage_so_far() const {
    Usage usage = usage_;
    usage.output = std::max(usage.output, events_);
    return usage;
}

std::optional<Usage> UsageReader::usage() const {
    // No call is of no tokens: zeros come from a server that does not count.
    return final_figures_ && usage_.total() > 0 ? std::optional(usage_) : std::nullopt;
}

} // namespace loops::llm
