#pragma once

// A conversation with a model, apart from any provider's wire format. The chat* files are compiled
// into the static guest too, so they use nothing that needs a shared library.

#include "base/result.h"
#include "model/provider.h"

namespace loops::llm {

/// A model, and how to talk to it.
struct ChatModel {
    Format format = Format::messages;
    std::string name; // Without its provider.
    int context_window = Provider{}.context_window;
    int max_output = Provider{}.max_output;
    Effort effort = Effort::unset;
    bool needs_cache_marks = false; // Claude behind OpenRouter needs them in Chat Completions too.
};

/// Leaves at least half of a small window to the request.
ChatModel chat_model(const Provider& provider, const std::string& name, std::optional<Effort> effort = {});

struct ChatTool {
    std::string name;
    std::string description;
    std::string schema; // JSON Schema, as text.
};

struct ChatImage {
    std::string media_type;
    std::string base64;

    [[nodiscard]] std::string data_url() const { return "data:" + media_type + ";base64," + base64; }
};

/// The most that every provider takes, once it is encoded.
constexpr Bytes max_image_size = 3840 * kib;

/// Empty unless the bytes are a PNG, JPEG, GIF or WebP image.
std::optional<ChatImage> chat_image(std::string_view bytes);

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
constexpr auto enum_names(Speaker) { return names("user", "assistant"); }

struct ChatTurn {
    Speaker speaker = Speaker::user;
    std::string text;
    std::vector<ToolResult> results; // The user's answers to the calls of the turn before.
    std::vector<ChatImage> images;   // They follow the results, because few servers take one inside a result.
    std::string verbatim;            // `ChatReply::verbatim`, sent in place of `text`.
};

struct Chat {
    ChatModel model;
    std::string system;
    std::vector<ChatTool> tools;
    std::vector<ChatTurn> turns;
    std::string reply_schema;      // A JSON Schema that the reply must fit, or "".
    bool forbid_calls = false;     // The tools stay declared, as earlier turns refer to them.
    bool cache = false;            // Caching costs extra, and pays only if the conversation goes on.
    bool needs_tools = true;       // If not, a server that refuses them is asked without.
    bool repeats_reasoning = true; // Most Chat Completions servers want it back, and a few refuse it.

    /// These add to the user's open turn, or begin one, so that the speakers always alternate.
    void say(std::string_view text);
    void answer(ToolResult result);
    void show(ChatImage image);
};

enum class ChatStop : std::uint8_t {
    finished,
    cut_off,
    window_full,
    refused,
    garbled, // The provider says that the model went wrong, so nothing in the reply may be used.
};

struct ChatReply {
    std::string text; // Without reasoning. For `window_full`, `refused` and `garbled`, the provider's reason.
    std::vector<ToolCall> calls;
    ChatStop stop = ChatStop::finished;
    std::int64_t tokens = 0; // Of the request and the reply together; zero if not reported.
    /// The reply in the provider's form. Reasoning and its signatures must go back unchanged.
    std::string verbatim;
};

/// The body of a streamed request.
std::string chat_request(const Chat& chat);

/// Reads the body of a successful response: an event stream, or one object from a server that does not
/// stream. Fails if it is no model's reply, stops short, or reports an error that may pass.
Result<ChatReply> parse_chat_reply(Format format, std::string_view body);

/// `text` without the reasoning that some models put before their answer, in tags such as <think>.
std::string without_reasoning(std::string_view text);

/// For estimates. Code takes more tokens than prose, so this is on the low side.
constexpr std::size_t chat_bytes_per_token = 3;

} // namespace loops::llm
