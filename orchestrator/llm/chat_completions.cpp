// OpenAI's Chat Completions format, which most other servers speak too.

#include "base/ids.h"
#include "base/json.h"
#include "llm/chat_formats.h"

namespace loops::llm {
namespace {

void add_completions_turn(Json& messages, const ChatTurn& turn) {
    for (const ToolResult& result : turn.results) {
        messages.push_back({{"role", "tool"},
                            {"tool_call_id", result.call_id},
                            {"content", (result.failed ? "Error: " : "") + result.text}});
    }
    if (!turn.verbatim.empty()) {
        messages.push_back(Json::parse(turn.verbatim));
    } else if (!turn.text.empty()) {
        messages.push_back(
            {{"role", turn.speaker == Speaker::user ? "user" : "assistant"}, {"content", turn.text}});
    }
}

/// Reads a call, and mends in place what a server would refuse to be sent back.
ToolCall take_completions_call(Json& wire) {
    const Json& function = member(wire, "function");
    const Json& arguments = member(function, "arguments");
    ToolCall call{text_member(wire, "id"), text_member(function, "name"),
                  arguments.is_string() ? arguments.get<std::string>() : json_text(arguments)};
    if (call.id.empty()) {
        call.id = random_id(9);
    }
    const auto parsed = parse_json(call.arguments);
    wire["id"] = call.id;
    wire["type"] = "function";
    wire["function"] = {{"name", call.name},
                        {"arguments", parsed && parsed->is_object() ? call.arguments : "{}"}};
    return call;
}

} // namespace

Json to_completions_request(const Chat& chat) {
    Json body{{"model", chat.model}, {completions_limit_key(chat.model), chat.max_output}};
    for (const ChatTool& tool : chat.tools) {
        const Json function{
            {"name", tool.name}, {"description", tool.description}, {"parameters", Json::parse(tool.schema)}};
        body["tools"].push_back({{"type", "function"}, {"function", function}});
    }
    body["messages"].push_back({{"role", "system"}, {"content", chat.system}});
    for (const ChatTurn& turn : chat.turns) {
        add_completions_turn(body["messages"], turn);
    }
    if (chat.forbid_calls) {
        body["tool_choice"] = "none";
    }
    if (!chat.reply_schema.empty()) {
        const Json schema{{"name", "reply"}, {"strict", true}, {"schema", Json::parse(chat.reply_schema)}};
        body["response_format"] = {{"type", "json_schema"}, {"json_schema", schema}};
    }
    return body;
}

Result<ChatReply> from_completions_reply(const Json& body) {
    const Json& choices = member(body, "choices");
    if (!choices.is_array() || choices.empty() || !member(choices[0], "message").is_object()) {
        return Error("it has no message");
    }
    Json message = member(choices[0], "message");
    ChatReply reply{.text = text_member(message, "content")};
    reply.tokens = reported_tokens(member(body, "usage"), {"prompt_tokens", "completion_tokens"});

    const std::string reason = text_member(choices[0], "finish_reason");
    const std::string refusal = text_member(message, "refusal");
    if (reason == "content_filter" || !refusal.empty()) {
        reply.stop = ChatStop::refused;
        reply.text += refusal;
    } else if (reason == "length") {
        reply.stop = ChatStop::cut_off;
    }

    if (member(message, "tool_calls").is_array()) {
        for (Json& call : message["tool_calls"]) {
            if (!call.is_object()) {
                return Error("a tool call is not an object");
            }
            reply.calls.push_back(take_completions_call(call));
        }
    }
    if (reply.calls.empty()) {
        message.erase("tool_calls"); // A request may not hold an empty list.
        message["content"] = reply.text;
    }
    message["role"] = "assistant";
    reply.verbatim = json_text(message);
    return reply;
}

} // namespace loops::llm
