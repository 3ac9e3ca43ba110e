// Anthropic's Messages format.

#include "base/json.h"
#include "llm/chat_formats.h"

namespace loops::llm {
namespace {

Json messages_text_block(const std::string& text) { return {{"type", "text"}, {"text", text}}; }

Json messages_content(const ChatTurn& turn) {
    if (!turn.verbatim.empty()) {
        return Json::parse(turn.verbatim);
    }
    Json blocks = Json::array();
    for (const ToolResult& result : turn.results) {
        blocks.push_back({{"type", "tool_result"},
                          {"tool_use_id", result.call_id},
                          {"content", result.text},
                          {"is_error", result.failed}});
    }
    if (!turn.text.empty()) {
        blocks.push_back(messages_text_block(turn.text));
    }
    return blocks;
}

void cache_up_to_last(Json& blocks) { blocks.back()["cache_control"] = {{"type", "ephemeral"}}; }

ChatStop messages_stop(const std::string& reason) {
    if (reason == "max_tokens") {
        return ChatStop::cut_off;
    }
    if (reason == "model_context_window_exceeded") {
        return ChatStop::window_full;
    }
    return reason == "refusal" ? ChatStop::refused : ChatStop::finished;
}

} // namespace

Json to_messages_request(const Chat& chat) {
    Json body{{"model", chat.model}, {"max_tokens", chat.max_output}};
    body["system"].push_back(messages_text_block(chat.system));
    for (const ChatTool& tool : chat.tools) {
        body["tools"].push_back({{"name", tool.name},
                                 {"description", tool.description},
                                 {"input_schema", Json::parse(tool.schema)}});
    }
    for (const ChatTurn& turn : chat.turns) {
        body["messages"].push_back({{"role", turn.speaker == Speaker::user ? "user" : "assistant"},
                                    {"content", messages_content(turn)}});
    }
    if (chat.cache) {
        cache_up_to_last(body["system"]);
        cache_up_to_last(body["messages"].back()["content"]);
    }
    if (chat.forbid_calls) {
        body["tool_choice"] = {{"type", "none"}};
    }
    if (!chat.reply_schema.empty()) {
        body["output_config"]["format"] = {{"type", "json_schema"},
                                           {"schema", Json::parse(chat.reply_schema)}};
    }
    return body;
}

Result<ChatReply> from_messages_reply(const Json& body) {
    const Json& content = member(body, "content");
    if (!content.is_array()) {
        return Error("it has no content");
    }
    ChatReply reply{.stop = messages_stop(text_member(body, "stop_reason"))};
    reply.tokens = reported_tokens(member(body, "usage"), {"input_tokens", "cache_creation_input_tokens",
                                                           "cache_read_input_tokens", "output_tokens"});
    Json kept = Json::array();
    for (const Json& block : content) {
        const std::string type = text_member(block, "type");
        if (type == "text") {
            const std::string text = text_member(block, "text");
            if (trim(text).empty()) {
                continue; // A reply may hold a blank block, but a request may not.
            }
            reply.text += text;
        } else if (type == "tool_use") {
            reply.calls.push_back(
                {text_member(block, "id"), text_member(block, "name"), json_text(member(block, "input"))});
        }
        kept.push_back(block);
    }
    reply.verbatim = kept.empty() ? "" : json_text(kept);
    return reply;
}

} // namespace loops::llm
