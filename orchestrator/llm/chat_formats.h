#pragma once

// The two wire formats behind chat.h.

#include "base/json_fwd.h"
#include "llm/chat.h"

namespace loops::llm {

Json to_messages_request(const Chat& chat);
Result<ChatReply> from_messages_reply(const Json& body);

Json to_completions_request(const Chat& chat);
Result<ChatReply> from_completions_reply(const Json& body);

/// The sum of those of the named members that are plausible counts.
std::int64_t reported_tokens(const Json& usage, std::initializer_list<std::string_view> keys);

} // namespace loops::llm
