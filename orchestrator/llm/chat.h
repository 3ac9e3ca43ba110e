#pragma once

// A conversation with a model, apart from any provider's wire format. The chat* files are compiled
// into the static guest too, so they use nothing that needs a shared library.

#include "base/result.h"
#include "model/settings.h"

namespace loops::llm {

struct ChatTool {
    std::string name;
    std::string description;
    std::string schema; // JSON Schema, as text.
};

struct ToolCall {
    std::string id;
    std::string name;
    std::string arguments; // As the model wrote them, so perhaps not JSON.
};

struct ToolResult {
    std::string call_id;
    std::string text;
    bool failed = false;
};

enum class Speaker : std::uint8_t { user, assistant };

struct ChatTurn {
    Speaker speaker = Speaker::user;
    std::string text;
    std::vector<ToolResult> results; // The user's answers to the calls of the turn before.
    std::string verbatim;            // `ChatReply::verbatim`, sent in place of `text`.
};

struct Chat {
    Api api = Api::anthropic;
    std::string model; // Without its provider.
    int max_output = 0;
    std::string system;
    std::vector<ChatTool> tools;
    std::vector<ChatTurn> turns;
    std::string reply_schema;  // A JSON Schema that the reply must fit, or "".
    bool forbid_calls = false; // The tools stay declared, as earlier turns refer to them.
    bool cache = false;        // Worth its surcharge only if the conversation goes on.

    /// Adds to the user's open turn, or begins one, so that the speakers always alternate.
    void say(std::string_view text);
    void answer(ToolResult result);
};

enum class ChatStop : std::uint8_t { finished, cut_off, window_full, refused };

struct ChatReply {
    std::string text;
    std::vector<ToolCall> calls;
    ChatStop stop = ChatStop::finished;
    std::int64_t tokens = 0; // Of the request and the reply together; zero if not reported.
    /// The reply in the provider's form. Thinking blocks and signatures must go back unchanged.
    std::string verbatim;
};

/// The body of an unstreamed request to Messages or to Chat Completions.
std::string chat_request(const Chat& chat);

/// Reads the body of a successful response.
Result<ChatReply> parse_chat_reply(Api api, std::string_view body);

/// The provider's own words in the body of a failed response, on one line.
std::string chat_error_text(std::string_view body);

/// Whether a failed response says that the request does not fit the model's window.
bool is_chat_too_long(int status, std::string_view body);

/// What to ask for as `max_output`, leaving at least half of a small window to the request.
constexpr int output_allowance(int max_output, int context_window) {
    return std::min(max_output, context_window / 2);
}

/// For estimates. Code takes more tokens than prose, so this is on the low side.
constexpr std::size_t chat_bytes_per_token = 3;

} // namespace loops::llm
