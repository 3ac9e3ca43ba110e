#pragma once

// The three wire formats behind chat.h, and what they share.

#include "base/json.h"
#include "llm/chat.h"
#include "llm/chat_events.h"

namespace loops::llm {

// A reader is given no error event, and gives nothing if the reply has no end.
Json to_messages_request(const Chat& chat);
std::optional<ChatReply> from_messages_events(const Stream& stream);

Json to_responses_request(const Chat& chat);
std::optional<ChatReply> from_responses_events(const Stream& stream);

Json to_completions_request(const Chat& chat);
std::optional<ChatReply> from_completions_events(const Stream& stream);

/// OpenAI's reasoning models refuse the old name, while Ollama silently ignores the new one.
inline const char* completions_limit_key(std::string_view model) {
    const bool o_series = model.size() > 1 && model[0] == 'o' && model[1] >= '1' && model[1] <= '9';
    const bool gpt = model.starts_with("gpt-") && !model.starts_with("gpt-oss");
    return o_series || gpt ? "max_completion_tokens" : "max_tokens";
}

/// The sum of those of the named members that are plausible counts.
std::int64_t reported_tokens(const Json& usage, std::initializer_list<std::string_view> keys);

/// A call's arguments, which some servers give as an object in place of text.
std::string arguments_text(const Json& arguments);

/// Servers refuse a conversation in which an earlier call's arguments are not an object.
Json sendable_arguments(const std::string& arguments);

Json text_part(const std::string& text);
/// Asks Claude to cache the request up to the end of `content`, which is a text or a list of parts.
void mark_for_cache(Json& content);
void append_text(Json& object, const std::string& key, const std::string& more);

/// A reply may hold a null where a request may not.
Json without_nulls(const Json& object);

} // namespace loops::llm
