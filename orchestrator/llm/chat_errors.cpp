#include "llm/chat_errors.h"

#include "base/json.h"

namespace loops::llm {
namespace {

constexpr std::size_t longest_error = 600;

bool is_policy_error(const Json& error) {
    const std::string codes =
        lower(text_member(error, "code") + ' ' + text_member(member(error, "innererror"), "code"));
    return contains_any(codes, {"_policy", "policyviolation", "content_filter"}) ||
           contains_any(lower(error_words(error)),
                        {"content exists risk", "was flagged", "content filtering policy"});
}

/// Drops the latest images, because the earlier ones were accepted and Claude's thinking is bound to them.
bool drop_images(Chat& chat) {
    const auto turn = std::find_if(chat.turns.rbegin(), chat.turns.rend(),
                                   [](const auto& each) { return !each.images.empty(); });
    if (turn == chat.turns.rend()) {
        return false;
    }
    turn->images.clear();
    turn->text += "\n\n[The provider did not accept the image, so you cannot see it.]";
    return true;
}

} // namespace

Json error_in(const Json& event) {
    if (event.is_array() && !event.empty()) {
        return error_in(event.front()); // Gemini puts its error in a list.
    }
    const Json& response = member(event, "response");
    const Json& choices = member(event, "choices");
    const Json& error = member(response.is_object() ? response : event, "error");
    if (error.is_null() && choices.is_array() && !choices.empty()) {
        return member(choices.front(), "error");
    }
    const bool is_error = one_of("error", text_member(event, "type"), text_member(event, "object"));
    return error.is_null() && is_error ? event : error;
}

std::string error_words(const Json& error) {
    const Json& message = error.is_object() ? member(error, "message") : error;
    std::string words =
        message.is_string() ? message.get<std::string>() : json_text(message.is_null() ? error : message);
    // OpenRouter only says that its provider failed, and passes that one's answer on beside it.
    if (const std::string raw = text_member(member(error, "metadata"), "raw"); !raw.empty()) {
        words += ": " + chat_error_text(raw);
    }
    return one_line(words, longest_error);
}

std::string chat_error_text(std::string_view body) {
    if (const auto json = parse_json(body);
        json && (!error_in(*json).is_null() || json->contains("message"))) {
        return error_words(error_in(*json).is_null() ? *json : error_in(*json));
    }
    return trim(body).empty() ? "(an empty body)" : one_line(body, longest_error);
}

bool is_too_long(std::string_view text) {
    return contains_any(lower(text), {"prompt is too long", "prompt too long", "input is too long",
                                      "context_length_exceeded", "context length", "context limit",
                                      "context size", "context window", "input token count",
                                      "maximum prompt length", "maximum model length",
                                      "reduce the length of the messages", "exceeded model token limit"});
}

bool is_chat_too_long(int status, std::string_view body) {
    return status == 413 || (one_of(status, 400, 422, 500) && is_too_long(body));
}

void ProviderRefusal::note(const std::string& words) {
    words_ = words_.value_or("").append(head(words, longest_error)).substr(0, 2 * longest_error);
}

void ProviderRefusal::read_choice(const Json& choice) {
    for (const char* key : {"delta", "message"}) {
        if (const std::string words = text_member(member(choice, key), "refusal"); !words.empty()) {
            note(words);
        }
    }
    if (const std::string reason = text_member(choice, "finish_reason");
        reason.starts_with("content_filter")) {
        note(words_ ? "" : reason);
    }
}

void ProviderRefusal::read(const Json& event) {
    if (const Json error = error_in(event); is_policy_error(error) && !words_) {
        note(error_words(error));
    }
    const Json& ending = event.contains("delta") ? member(event, "delta") : event;
    if (text_member(ending, "stop_reason") == "refusal") {
        const Json& details = member(ending, "stop_details");
        const std::string category = text_member(details, "category");
        note(text_member(details, "explanation") + (category.empty() ? "" : " (" + category + ')'));
    }
    for (const Json& choice : member(event, "choices")) {
        read_choice(choice);
    }
    const Json& response = event.contains("response") ? member(event, "response") : event;
    for (const Json& item : member(response, "output")) {
        for (const Json& part : member(item, "content")) {
            if (text_member(part, "type") == "refusal") {
                note(text_member(part, "refusal"));
            }
        }
    }
    if (text_member(member(response, "incomplete_details"), "reason") == "content_filter") {
        note(words_ ? "" : "content_filter");
    }
}

std::optional<std::string> ProviderRefusal::reason() const {
    if (!words_) {
        return std::nullopt;
    }
    return trim(*words_).empty() ? "it gave no reason" : one_line(*words_, longest_error);
}

std::optional<std::string> drop_refused_part(Chat& chat, int status, std::string_view body) {
    // OpenRouter answers 404 when none of its providers has a feature, and llama.cpp answers 500.
    const std::string words = lower(chat_error_text(body));
    const bool lacks_feature = status == 500 && contains_any(words, {"not supported", "requires --jinja"});
    if (!one_of(status, 400, 404, 422) && !lacks_feature) {
        return std::nullopt;
    }
    if (contains_any(words, {"response_format", "schema", "output_config.format", "text.format",
                             "structured output", "output format", "mime type", "grammar"}) &&
        !std::exchange(chat.reply_schema, "").empty()) {
        return "a schema for the reply";
    }
    if (contains_any(words, {"image", "vision", "multimodal"}) && drop_images(chat)) {
        return "an image";
    }
    if (contains(words, "tool_choice") && std::exchange(chat.forbid_calls, false)) {
        return "tool_choice";
    }
    if (contains_any(words, {"cache_control", "prompt_cache"}) && std::exchange(chat.cache, false)) {
        return "caching";
    }
    if (contains_any(words, {"effort", "thinking", "reasoning", "encrypted content", "output_config"}) &&
        std::exchange(chat.model.effort, Effort::unset) != Effort::unset) {
        return "an effort";
    }
    if (contains(words, "reasoning") && chat.model.format == Format::chat_completions &&
        std::exchange(chat.repeats_reasoning, false)) {
        return "its earlier reasoning";
    }
    if (contains_any(words, {"tool", "function call"}) && !chat.needs_tools && chat.turns.size() == 1 &&
        !std::exchange(chat.tools, {}).empty()) {
        return "tools";
    }
    return std::nullopt;
}

} // namespace loops::llm
