#include "llm/chat.h"

#include "base/json.h"
#include "llm/chat_formats.h"

namespace loops::llm {
namespace {

ChatTurn& open_user_turn(std::vector<ChatTurn>& turns) {
    if (turns.empty() || turns.back().speaker != Speaker::user) {
        turns.emplace_back();
    }
    return turns.back();
}

} // namespace

void Chat::say(std::string_view text) {
    std::string& said = open_user_turn(turns).text;
    said.append(said.empty() ? "" : "\n\n").append(text);
}

void Chat::answer(ToolResult result) { open_user_turn(turns).results.push_back(std::move(result)); }

std::string chat_request(const Chat& chat) {
    return json_text(chat.api == Api::anthropic ? to_messages_request(chat) : to_completions_request(chat));
}

Result<ChatReply> parse_chat_reply(Api api, std::string_view body) {
    if (const auto json = parse_json(body)) {
        if (auto reply = api == Api::anthropic ? from_messages_reply(*json) : from_completions_reply(*json)) {
            return reply;
        }
    }
    return Error("the provider's answer is not a model's reply: " + chat_error_text(body));
}

std::string chat_error_text(std::string_view body) {
    constexpr std::size_t longest = 600;
    if (const auto json = parse_json(body)) {
        for (const std::string& words : {text_member(member(*json, "error"), "message"),
                                         text_member(*json, "error"), text_member(*json, "message")}) {
            if (!words.empty()) {
                return one_line(words, longest);
            }
        }
    }
    return trim(body).empty() ? "(an empty body)" : one_line(body, longest);
}

bool is_chat_too_long(int status, std::string_view body) {
    // No status or error code for this is common to the providers.
    constexpr auto signs = names("prompt is too long", "input is too long", "context_length_exceeded",
                                 "context length", "context limit", "context size", "context window");
    const std::string words = lower(body);
    const auto is_present = [&](std::string_view sign) { return contains(words, sign); };
    return status == 413 || (one_of(status, 400, 422, 500) && std::ranges::any_of(signs, is_present));
}

std::int64_t reported_tokens(const Json& usage, std::initializer_list<std::string_view> keys) {
    std::int64_t sum = 0;
    for (const std::string_view key : keys) {
        const Json& count = member(usage, key);
        sum += count.is_number_unsigned() ? count.get<std::uint32_t>() : 0;
    }
    return sum;
}

} // namespace loops::llm
