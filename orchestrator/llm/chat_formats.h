#pragma once

// The two wire formats behind chat.h.

#include "base/json_fwd.h"
#include "llm/chat.h"

namespace loops::llm {

Json to_messages_request(const Chat& chat);
Result<ChatReply> from_messages_reply(const Json& body);

Json to_completions_request(const Chat& chat);
Result<ChatReply> from_completions_reply(const Json& body);

/// OpenAI's reasoning models refuse the old name, while Ollama silently ignores the new one.
inline const char* completions_limit_key(std::string_view model) {
    const bool o_series = model.size() > 1 && model[0] == 'o' && model[1] >= '1' && model[1] <= '9';
    const bool gpt = model.starts_with("gpt-") && !model.starts_with("gpt-oss");
    return o_series || gpt ? "max_completion_tokens" : "max_tokens";
}

/// The sum of those of the named members that are plausible counts.
std::int64_t reported_tokens(const Json& usage, std::initializer_list<std::string_view> keys);

} // namespace loops::llm
